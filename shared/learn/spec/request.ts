// A request for a list, with the way to its further pages.
import { nextOf } from "../../extract/auto/next.ts";
import { Answer } from "../../extract/fields/answer.ts";
import { AUTO } from "../../spec/fields.ts";
import { isMapping } from "../../spec/parse/shape.ts";
import type { RequestRule, Spec } from "../../spec/types.ts";
import type { Sample } from "../page/sample.ts";
import type { Loaded } from "../page/types.ts";

const PAGE = /^_?(?:page|page_?(?:number|num|no|index)|paged|pg|p)$/i;
const OFFSET = /^_?(?:offset|start|skip)$/i;
/** A run ends at its first empty page, long before this. */
const MAX_PAGES = 10_000;

/** Braces that are no variables. `${NAME}` is the user's secret, and stays. */
export const literal = (text: string): string => text.replace(/(?<!\$)\{[\p{L}_][\p{L}\p{M}\p{N}_-]*\}/gu, "{$&}");

function mapped(value: unknown, change: (leaf: unknown, key: string) => unknown, key = ""): unknown {
  if (Array.isArray(value)) return value.map((entry) => mapped(entry, change));
  if (!isMapping(value)) return change(value, key);
  return Object.fromEntries(Object.entries(value).map(([name, entry]) => [name, mapped(entry, change, name)]));
}

/** Undefined for one that a spec cannot repeat. A site's `${NAME}` would be filled in from the environment. */
export function requestFor({ url, method = "GET", requestBody }: Loaded): RequestRule | undefined {
  if (`${url} ${requestBody}`.includes("${")) return undefined;
  if (method === "GET") return { url: literal(url) };
  if (method !== "POST" || !requestBody) return undefined;
  const escaped = (value: unknown): unknown =>
    mapped(value, (leaf) => (typeof leaf === "string" ? literal(leaf) : leaf));
  try {
    const request = /^\s*[[{]/.test(requestBody)
      ? { url: literal(url), json: escaped(JSON.parse(requestBody)) }
      : {
          url: literal(url),
          form: escaped(Object.fromEntries(new URLSearchParams(requestBody))) as RequestRule["form"],
        };
    return JSON.stringify(request).includes("${") ? undefined : request;
  } catch {
    return undefined;
  }
}

export const nextLinkOf = (spec: Spec, page: Sample): Promise<string | null> => nextOf(new Answer(spec, page.document));

/** A list's pages are told apart by a number or a query. The "next" of a manual leads to another subject. */
export async function nextUrlOf(spec: Spec, page: Sample): Promise<string | null> {
  const next = await nextLinkOf(spec, page);
  if (!next || !page.markup) return next;
  const own = new Set(page.document.url.split(/[/?&#]/));
  return next.split(/[/?&#]/).some((part) => !own.has(part) && /[\d=]/.test(part)) ? next : null;
}

/** An API that names no next page mostly counts its pages, or its items, in a parameter. */
function counting(request: RequestRule, count: number): RequestRule {
  let loop: RequestRule["for"];
  const variable = (value: unknown, key: string): unknown => {
    if (loop || !/^\d{1,9}$/.test(String(value)) || !(PAGE.test(key) || OFFSET.test(key))) return value;
    const [name, from, step] = PAGE.test(key) ? ["page", Number(value), undefined] : ["offset", Number(value), count];
    loop = { [name]: { from, to: from + MAX_PAGES * (step ?? 1), step, until: "empty" } };
    return `{${name}}`;
  };
  const url = request.url.replace(/(?<=[?&])([^=&]+)=([^&#]*)/g, (_, key, value) => `${key}=${variable(value, key)}`);
  const [json, form] = [request.json, request.form].map((body) => body && mapped(body, variable));
  return { ...request, url, json, form: form as RequestRule["form"], for: loop };
}

/** `count` is how many items the page has. */
export async function withPaging(spec: Spec, request: RequestRule, page: Sample, count: number): Promise<RequestRule> {
  if (await nextUrlOf(spec, page)) return { ...request, next: AUTO };
  return page.markup || !count ? request : counting(request, count);
}
