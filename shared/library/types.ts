import type { PageRecord, Status } from "../crawl/stored/model.ts";
import type { ExportChoices, MarkdownChoices } from "../export/common/options.ts";
import type { Link, LinkFilter } from "../export/links/links.ts";
import type { MarkdownRow } from "../export/markdown/markdown.ts";
import type { Difference, Hit, ItemDifference } from "../features/index.ts";
import type { SpecInput } from "../spec/parse/parse.ts";
import type { Hooks } from "../user-code/types.ts";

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
  /** In place of a spec's `hooks`. They run in this thread, and `openCrawl` needs them again. Local only. */
  hooks?: Hooks;
}

/** An integer too large for a `number` is a `bigint`. */
export type Item<Fields = Record<string, unknown>> = { _url: string; _name?: string } & Fields;

export interface LearnOptions {
  /** Rows as `items` gives them. A row's `_url`, if it has one, names its page. */
  examples?: Record<string, unknown>[];
}

export interface Learnt {
  /** For `startCrawl`. */
  spec: SpecInput;
  /** The same as text, with the comments of one that was given as text. */
  yaml: string;
  /** The first that the spec gives. */
  items: Item[];
  /** How many examples are on the pages that were read. */
  examples: number;
  /** How many of those the spec gives just so. */
  agreeing: number;
  /** What was changed, and what to look out for. */
  notes: string[];
}

/**
 * `for await` gives every page from the first, as it is recorded, until the crawl ends.
 * A local crawl runs only during such a loop or `wait`. There is nothing to close.
 */
export interface Crawl extends AsyncIterable<PageRecord> {
  /** For `openCrawl` and the command line. */
  readonly id: string;
  /** Follows the crawl to its end. */
  wait(): Promise<Status>;
  /** The status now. */
  status(): Promise<Status>;
  /** The items recorded so far, or those of the rule with this name. `Fields` is taken on trust. */
  items<Fields = Record<string, unknown>>(filter?: { name?: string }): AsyncIterable<Item<Fields>>;
  /** The stored body, or `undefined` if this URL has none. `request` chooses among several requests to it. */
  body(url: string, request?: { method?: string; requestBody?: string }): Promise<Uint8Array | undefined>;
  /** The rows of `export links`. The filter is `{ broken, to }`. */
  links(filter?: LinkFilter): AsyncIterable<Link>;
  /** The rows of `export markdown`, and one with `error` for each document that cannot be converted. */
  markdown(options?: MarkdownChoices): AsyncIterable<MarkdownRow>;
  /** What differs in this crawl from the older one that has this id, or else from its baseline. */
  diff(id?: string, options?: { patch?: boolean }): AsyncIterable<Difference>;
  /** The same for its items, with their old and new values. */
  diffItems<Fields = Record<string, unknown>>(id?: string): AsyncIterable<ItemDifference<Item<Fields>>>;
  /** One hit for each page, best first. The first search builds the index, unless the spec's `index` has. */
  search(query: string, options?: { limit?: number; onNotice?(text: string): void }): Promise<Hit[]>;
  /** Learns a spec from the stored pages. With `spec`, as an object or as YAML, it mends that one. */
  learn(options?: LearnOptions & { spec?: SpecInput | string; render?: boolean }): Promise<Learnt>;
  /** As the command. Tells in a sentence what it wrote. Without `force`, it throws if the crawl has not ended or is not good. */
  export(
    what: "pages" | "items" | "links" | "markdown" | "llms" | "files" | "warc" | "mirror",
    options: ExportChoices & { to: string },
  ): Promise<string>;
  /** Starts this crawl's spec, with its secrets, as a new crawl that is compared with the last good one. */
  again(options?: { id?: string }): Promise<Crawl>;
  /** Asks again for what failed in a finished crawl, and follows that to its end. */
  retry(): Promise<Status>;
  /** Stops the crawl, and removes all that it stored. */
  delete(): Promise<void>;
  /** Ends the crawl for good, and keeps its results. Locally it waits up to 5 s for the requests under way. */
  cancel(): Promise<Status>;
}
