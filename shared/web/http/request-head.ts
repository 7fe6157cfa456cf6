import type { FetchRequest } from "../types.ts";

export interface RequestHead {
  path: string;
  /** Names and values in turn. */
  headers: string[];
}

/** The transport's own headers. Those pasted from a browser would break the framing or ask for zstd. */
const NOT_THE_CALLERS = new Set([
  "accept-encoding",
  "connection",
  "content-length",
  "expect",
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

/** `forwarder` is a proxy that is sent the request itself, with no tunnel. */
export function requestHead(given: FetchRequest["headers"], url: URL, forwarder: URL | undefined): RequestHead {
  const codings = given["accept-encoding"] === "identity" ? "identity" : "gzip, deflate, br";
  const headers = ["accept-encoding", codings];
  if (given.host === undefined) headers.push("host", url.host);
  for (const [name, value] of Object.entries(given)) if (!NOT_THE_CALLERS.has(name)) headers.push(name, asBytes(value));
  const auth = basicAuth(url);
  if (auth && given.authorization === undefined) headers.push("authorization", auth);

  // `search` is empty for a lone "?", which is part of the URL all the same.
  const path = url.pathname + (url.search || (url.href.endsWith("?") ? "?" : ""));
  if (!forwarder) return { path, headers };
  const proxyAuth = basicAuth(forwarder);
  if (proxyAuth) headers.push("proxy-authorization", proxyAuth);
  return { path: url.origin + path, headers };
}
