import { parse } from "lossless-json";
import type { PageRecord } from "../../../shared/crawl/stored/model.ts";
import { token } from "./token.ts";

export interface List<T> {
  data: T[];
  next: string | null;
  /** Names a damaged pack, whose rows are missing. */
  detail?: string;
}

export type Query = Record<string, string | number | boolean | undefined>;

/** The server has no such thing, or no longer. */
export class Missing extends Error {}

/** What a call fails with when the token is missing or out of date. */
export const LOCKED = "The server wants its token.";

export const crawlPath = (id: string, rest = ""): string => `/crawls/${encodeURIComponent(id)}${rest}`;

export function withQuery(path: string, query: Query): string {
  const set = Object.entries(query).flatMap(([name, value]) => (value || value === "" ? [[name, String(value)]] : []));
  return `${path}?${new URLSearchParams(set)}`;
}

/** Several requests may have gone to one URL, so a record is named by all three. */
export const recordQuery = ({ url, method = "GET", requestBody = "" }: PageRecord): Query => ({
  url,
  method,
  requestBody,
});

export const bodyPath = (id: string, page: PageRecord, part?: string): string =>
  withQuery(crawlPath(id, "/body"), { ...recordQuery(page), part });

export async function send(path: string, init?: RequestInit): Promise<Response> {
  const headers = { ...init?.headers, authorization: `Bearer ${token()}` };
  const response = await fetch(path, { ...init, headers }).catch(() => {
    throw new Error("The server does not answer. Is orbweaver serve still running?");
  });
  if (response.ok) return response;
  if (response.status === 401) throw new Error(LOCKED);
  const { detail = response.statusText, damaged } = await response
    .clone()
    .json()
    .catch(() => ({}));
  // It still holds all that could be read.
  if (damaged) return response;
  throw response.status === 404 ? new Missing(detail) : new Error(detail);
}

/** Items and specs are read with their numbers as text, which keeps every digit. */
export async function call<T>(path: string, init?: RequestInit): Promise<T> {
  const response = await send(path, init);
  return /^\/crawls\/[^/]+\/(items|spec)\b/.test(path) ? (parse(await response.text()) as T) : response.json();
}
