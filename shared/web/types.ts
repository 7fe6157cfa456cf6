export interface FetchRequest {
  url: string;
  method: string;
  /** Names in lower case. The fetcher adds only what the transport needs, such as `accept-encoding`. */
  headers: Record<string, string>;
  /** How to write a name on the wire, where not in its usual case. */
  spellings?: ReadonlyMap<string, string>;
  body?: string;
  /** For the whole response. Time spent waiting for our own memory or sockets does not count. */
  timeoutMs: number;
  /** Counted after decompression. */
  maxBodyBytes: number;
  /** `whole` refuses a longer body, `prefix` cuts it at the limit, and `none` stops after the headers. */
  read: "whole" | "prefix" | "none";
  proxy?: string;
  /** Hosts, as `name` or `name:port`, from which any certificate and old TLS are taken. */
  insecure?: readonly string[];
  /** Whether this host name (as `URL.hostname` gives it), of the page or of the proxy, may have a private address. */
  mayBePrivate(hostname: string): boolean;
  /** The host has answered this crawl before, so a look-up that finds no such name is a passing fault. */
  hasAnswered?: boolean;
  /** Set where a page led to it, which decides on `SameSite` cookies. It `navigates` if it follows a link. */
  initiator?: { page?: string; navigates: boolean };
  signal?: AbortSignal;
}

/** Names in lower case, values as their bytes in latin1, in the order received. */
export type Headers = [name: string, value: string][];

export interface Answer {
  status: number;
  headers: Headers;
  /** Decompressed. */
  body: Buffer;
  /** Gives a large body's share of memory back. Call it once the body is stored or dropped. */
  release?(): void;
}

export interface Failure {
  reason:
    | "timeout"
    | "network"
    | "tls"
    | "proxy"
    | "bad-response"
    | "too-large"
    | "private-address"
    | "retry-after"
    | "aborted"
    | "hook";
  /** The cause in a few words, free of secrets. */
  detail: string;
  /** Whether asking again may help. */
  transient: boolean;
  status?: number;
}

/** Makes one request, follows no redirect, and never rejects. */
export type Fetcher = (request: FetchRequest) => Promise<Answer | Failure>;

export function headerOf(headers: Headers, name: string): string | undefined {
  // It runs a dozen times for each page, mostly before V8 has optimised it, when a callback is slow.
  for (let at = 0; at < headers.length; at++) if (headers[at]?.[0] === name) return headers[at]?.[1];
  return undefined;
}

/** Of several, the last counts, as in a browser. Without a charset of its own it keeps that of an earlier one like it. */
export function contentTypeOf(headers: Headers): string | undefined {
  const types = headers.filter((header) => header[0] === "content-type" && header[1]).map((header) => header[1]);
  if (types.length < 2) return types[0];
  const last = types.at(-1);
  return types.findLast((type) => type.toLowerCase().startsWith(`${last?.toLowerCase()};`)) ?? last;
}

/** A Buffer arrives in another thread as a plain Uint8Array. */
export const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);

/** A body with what is needed to read it. */
export interface Document {
  url: string;
  /** The Content-Type header, parameters included. */
  contentType?: string;
  body: Buffer;
  /** For the fields that read one, and for the page's language. */
  headers?: Headers;
  /** Another URL was asked for, and led here. */
  isRedirected?: boolean;
}
