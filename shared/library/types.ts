import type { PageRecord, Status } from "../crawl/stored/model.ts";

export interface FetcherRequest {
  url: string;
  method: string;
  headers: Record<string, string>;
  body?: string;
  /** Aborts at the spec's timeout, and when the crawl stops. */
  signal: AbortSignal;
}

/** Text is an HTML page, and `undefined` is a 404. */
export type FetcherReply =
  | string
  | { status?: number; headers?: Record<string, string | string[]>; body?: string | Uint8Array }
  | Response
  | undefined;

/** Replies by URL, or a function that makes one request and follows no redirect. */
export type Fetcher =
  | Record<string, FetcherReply>
  | ReadonlyMap<string, FetcherReply>
  | ((request: FetcherRequest) => FetcherReply | Promise<FetcherReply>);

export interface CrawlOptions {
  /** The folder of a local home. The default is `./.orbweaver`. */
  data?: string;
  /** The name of a deployed stack, in place of `data`. */
  stack?: string;
  /** Takes the place of the network. Local only. */
  fetcher?: Fetcher;
  /** Also fetch private addresses that the spec does not name. Local only. */
  allowPrivate?: boolean;
  /** Ends a loop over the pages, or `wait`, with the signal's reason. The crawl can be resumed. */
  signal?: AbortSignal;
}

/** An integer too large for a `number` is a `bigint`. */
export type Item = { _url: string; _name?: string } & Record<string, unknown>;

/**
 * `for await` gives every page from the first, as it is recorded, until the crawl ends.
 * A local crawl runs only during such a loop or `wait`. There is nothing to close.
 */
export interface Crawl extends AsyncIterable<PageRecord> {
  readonly id: string;
  /** Follows the crawl to its end. */
  wait(): Promise<Status>;
  status(): Promise<Status>;
  /** The items recorded so far. */
  items(): AsyncIterable<Item>;
  /** The stored body, or `undefined` if this URL has none. */
  body(url: string): Promise<Uint8Array | undefined>;
  /** Ends the crawl for good, and keeps its results. */
  cancel(): Promise<Status>;
}
