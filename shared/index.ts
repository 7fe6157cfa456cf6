// The library. Whatever is exported here must keep working for ever.
export type { Outcome, PageRecord, Status } from "./crawl/stored/model.ts";
export { ConflictError, NotFoundError, StoreError, UsageError } from "./errors.ts";
export { openCrawl, startCrawl } from "./library/crawl.ts";
export type { Crawl, CrawlOptions, Fetcher, FetcherReply, FetcherRequest, Item } from "./library/types.ts";
export type { SpecInput as Spec } from "./spec/parse/parse.ts";
