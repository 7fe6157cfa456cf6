// Calls a user's hooks, and holds what they give back to what the crawl can store.

import { MAX_LINKS } from "../html/scan/links.ts";
import { once } from "../memoize.ts";
import { parseJson, stringifyJson } from "../spec/json.ts";
import { checkHeaders } from "../spec/parse/addresses.ts";
import { decodeText } from "../web/charset.ts";
import type { Document, Headers } from "../web/types.ts";
import { canonicalUrl } from "../web/url.ts";
import { lazyDollar } from "./dollar.ts";
import type { HookItem, HookPage, HookRequest, Hooks } from "./types.ts";

const MAX_ITEMS = 1_000_000;
const MAX_ITEMS_LENGTH = 128 * 2 ** 20;
const MAX_ITEM_DEPTH = 256;

export interface PageInput {
  document: Document;
  status: number;
  headers: Headers;
  encoding?: string;
  /** A route, such as `#/cart`, is part of a URL. */
  routes?: boolean;
  links: string[];
  /** One line of JSON each. */
  items: string[];
  /** Only the `item` hook is to run. */
  itemsOnly?: boolean;
}

export interface PageOutput {
  /** Unset if they are as they were. */
  links?: string[];
  items: string[];
}

const kindOf = (value: unknown): string =>
  value === null || value === undefined
    ? String(value)
    : Array.isArray(value)
      ? "a list"
      : `a value of type ${typeof value}`;

const isObject = (value: unknown): value is HookItem =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export async function callRequest(
  hooks: Hooks,
  { url, method, headers, body }: HookRequest,
): Promise<HookRequest["headers"]> {
  const fixed = (value: unknown): PropertyDescriptor => ({ value, enumerable: true });
  // Read-only, so that a hook which sets them is told at that line.
  const request = Object.defineProperties(
    { headers: { ...headers } },
    { url: fixed(url), method: fixed(method), body: fixed(body) },
  );
  await hooks.request?.(request as HookRequest);
  // `X-Key` set by the hook takes the place of `x-key`.
  const entries = Object.entries(request.headers).map(([name, value]) => [name.toLowerCase(), value] as const);
  const given = [...new Map(entries)].filter(([, value]) => value !== undefined && value !== null);
  const unfit = given.find(([, value]) => typeof value === "object" || typeof value === "function");
  if (unfit)
    throw new Error(`the request hook set the header "${unfit[0]}" to ${kindOf(unfit[1])}; is an await missing?`);
  const sent = Object.fromEntries(given.map(([name, value]) => [name, String(value)]));
  checkHeaders(sent, [], (_, cause) => {
    throw new Error(`the request hook's header ${cause}`);
  });
  return sent;
}

function headersOf(headers: Headers): Record<string, string> {
  const joined = new Map<string, string>();
  for (const [name, value] of headers) {
    if (name !== "set-cookie") joined.set(name, joined.has(name) ? `${joined.get(name)}, ${value}` : value);
  }
  return Object.fromEntries(joined);
}

function pageOf({ document, status, headers, encoding, links }: PageInput, items: HookItem[]): HookPage {
  const text = once(() => decodeText(document, encoding).text);
  return {
    url: document.url,
    status,
    headers: headersOf(headers),
    body: document.body,
    get text() {
      return text();
    },
    $: lazyDollar(document, text),
    links: [...links],
    items,
  };
}

function listOf(name: string, value: unknown, most: number): unknown[] {
  if (!Array.isArray(value)) throw new Error(`the page hook's ${name} must be a list, not ${kindOf(value)}`);
  if (value.length > most) throw new Error(`the page hook gave over ${most} ${name}`);
  return value;
}

const isSame = (given: unknown, links: string[]): boolean =>
  Array.isArray(given) && given.length === links.length && links.every((link, index) => given[index] === link);

function resolved(given: unknown, { document, links, routes }: PageInput): string[] {
  const known = new Set(links);
  const urls = listOf("links", given, links.length + MAX_LINKS).flatMap((link) => {
    // As from `attr("href")` of an element that has none.
    if (link === undefined || link === null) return [];
    if (typeof link !== "string" && !(link instanceof URL)) throw new Error(`a link must be text, not ${kindOf(link)}`);
    return known.has(link as string) ? (link as string) : (canonicalUrl(String(link), document.url, routes) ?? []);
  });
  return [...new Set(urls)];
}

/** As `JSON.stringify` sees a value, but a bigint stays one. */
function plain(given: unknown, depth: number): unknown {
  if (depth > MAX_ITEM_DEPTH)
    throw new Error(`an item holds itself, or is nested more than ${MAX_ITEM_DEPTH} levels deep`);
  if (given instanceof Promise) throw new Error("an item holds a promise; is an await missing?");
  const value = isObject(given) && typeof given.toJSON === "function" ? given.toJSON() : given;
  if (Array.isArray(value) || value instanceof Set) return Array.from(value, (entry) => plain(entry, depth + 1));
  if (!isObject(value)) return value;
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return Object.fromEntries(entries.map(([key, entry]) => [key, plain(entry, depth + 1)]));
}

/** Every item names its page, and its rule if that has a name. Both come last, as in a rule's own items. */
function labelled(item: HookItem, url: unknown, rule?: unknown): HookItem {
  const { _url = url, _name = rule, ...fields } = item;
  return { ...fields, _url, ...(_name !== undefined && { _name }) };
}

async function lines(hooks: Hooks, items: unknown[], url: string): Promise<string[]> {
  const kept: string[] = [];
  let length = 0;
  for (const found of items) {
    if (!isObject(found) || found instanceof Promise)
      throw new Error(`an item must be an object, not ${kindOf(found)}`);
    const item = labelled(found, url);
    const changed = hooks.item ? await hooks.item(item) : item;
    if (changed === null) continue;
    if (!isObject(changed)) throw new Error(`the item hook must return an item or null, not ${kindOf(changed)}`);
    const line = stringifyJson(plain(labelled(changed, url, item._name), 0));
    length += line.length;
    if (length > MAX_ITEMS_LENGTH) throw new Error("the hooks gave over 128 MB of items");
    kept.push(line);
  }
  return kept;
}

export async function callPage(hooks: Hooks, input: PageInput): Promise<PageOutput> {
  const found = input.items.map((line) => parseJson(line, Infinity) as HookItem);
  const given: unknown = (input.itemsOnly ? undefined : await hooks.page?.(pageOf(input, found))) ?? {};
  if (!isObject(given) || Object.keys(given).some((key) => key !== "links" && key !== "items")) {
    throw new Error("the page hook must return { links, items }, one of the two, or nothing");
  }
  return {
    links: given.links === undefined || isSame(given.links, input.links) ? undefined : resolved(given.links, input),
    items: await lines(hooks, listOf("items", given.items ?? found, MAX_ITEMS), input.document.url),
  };
}
