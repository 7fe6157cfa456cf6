import { parse, stringify } from "lossless-json";
import type { PageRecord } from "../../../shared/crawl/stored/model.ts";
import { token } from "./token.ts";

export interface List<T> {
  data: T[];
  next: string | null;
  /** Names a damaged pack, whose rows are missing. */
  detail?: string;
  notices?: string[];
}

export type Query = Record<string, string | number | boolean | undefined>;

/** The server has no such thing, or no longer. */
export class Missing extends Error {}

/** What a call fails with when the token is missing or out of date. */
export const LOCKED = "The server wants its token.";

export const OFFLINE = "The server does not answer. Is `orbweaver serve` still running?";

/** Tells whether the latest call was answered, by the events `up` and `down`. */
export const connection = new EventTarget();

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
    if (!init?.signal?.aborted) connection.dispatchEvent(new Event("down"));
    throw new Error(OFFLINE);
  });
  connection.dispatchEvent(new Event("up"));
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
  if (path.endsWith(".yaml")) return (await response.text()) as T;
  return /^\/crawls\/[^/]+\/(items|spec|diff)\b/.test(path) ? (parse(await response.text()) as T) : response.json();
}

export const post = (path: string, body: object, type = "application/json"): Promise<Response> =>
  send(path, { method: "POST", headers: { "content-type": type }, body: stringify(body) });

export const readText = async (path: string): Promise<string> => (await send(path)).text();

export function save(file: Blob, name: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Saves the file only once all of it has come, and returns what the server has to say of it. */
export async function download(path: string): Promise<string> {
  const reply = await send(path);
  const file = await reply.blob().catch(() => {
    throw new Error("The download broke off, and nothing was saved. `orbweaver export` tells the cause.");
  });
  const [, plain = "", whole] = /"(.*?)"(?:.*''(.*))?/.exec(reply.headers.get("content-disposition") ?? "") ?? [];
  // With a type, the browser would change the name to fit it.
  save(file.slice(0, file.size, "application/octet-stream"), whole ? decodeURIComponent(whole) : plain);
  return decodeURIComponent(reply.headers.get("orbweaver-notices") ?? "");
}
