import { memoize } from "../../../memoize.ts";
import type { FetchRequest } from "../../types.ts";

export interface RequestHead {
  path: string;
  /** Names, as they are to be written, and values in turn. */
  headers: string[];
}

/** The transport's own headers. Those pasted from a browser would break the framing or ask for zstd. */
const NOT_THE_CALLERS = new Set([
  "accept-encoding",
  "connection",
  "content-length",
  "expect",
  "host",
  "keep-alive",
  "proxy-authorization",
  "te",
  "transfer-encoding",
  "upgrade",
]);

const asBytes = (value: string): string =>
  /[\u0100-\uffff]/.test(value) ? Buffer.from(value).toString("latin1") : value;

export function basicAuth({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  const bytes = `${username}:${password}`.replace(/%([0-9a-f]{2})/gi, (_, hex) =>
    String.fromCharCode(Number(`0x${hex}`)),
  );
  return `Basic ${Buffer.from(bytes, "latin1").toString("base64")}`;
}

/** Where browsers depart from a capital for each word. */
const SPELLINGS = new Map([
  ["dnt", "DNT"],
  ["sec-gpc", "Sec-GPC"],
]);

/** A header's name as browsers write it, from its lower case. */
const usualCase = memoize((name) => {
  const capitals = name.replace(/(?<=^|-)[a-z]/g, (letter) => letter.toUpperCase());
  return SPELLINGS.get(name) ?? (name.startsWith("sec-ch-") ? name : capitals);
});

/** `forwarder` is a proxy that is sent the request itself, with no tunnel. */
export function requestHead(request: FetchRequest, url: URL, forwarder: URL | undefined): RequestHead {
  const { headers: given, spellings } = request;
  const headers = ["Host", given.host ?? url.host];
  const add = (name: string, value: string): void => {
    headers.push(spellings?.get(name) ?? usualCase(name), value);
  };
  for (const name in given) if (!NOT_THE_CALLERS.has(name)) add(name, asBytes(given[name] as string));
  add("accept-encoding", given["accept-encoding"] === "identity" ? "identity" : "gzip, deflate, br");
  const auth = basicAuth(url);
  if (auth && given.authorization === undefined) add("authorization", auth);

  // `search` is empty for a lone "?", which is part of the URL all the same.
  const path = url.pathname + (url.search || (url.href.endsWith("?") ? "?" : ""));
  if (!forwarder) return { path, headers };
  const proxyAuth = basicAuth(forwarder);
  if (proxyAuth) add("proxy-authorization", proxyAuth);
  return { path: url.origin + path, headers };
}
