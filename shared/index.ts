// The library. Whatever is exported here must keep working for ever.
export type { Outcome, PageRecord, Status } from "./crawl/stored/model.ts";
export { ConflictError, LearnError, NotFoundError, StoreError, UsageError } from "./errors.ts";
export type { Link } from "./export/links/links.ts";
export type { MarkdownRow } from "./export/markdown/markdown.ts";
export type { Difference, Hit, ItemDifference } from "./features/index.ts";
export { listCrawls, openCrawl, startCrawl } from "./library/crawl.ts";
export { learn } from "./library/learn.ts";
export type {
  Crawl,
  CrawlOptions,
  Fetcher,
  FetcherReply,
  FetcherRequest,
  Item,
  LearnOptions,
  Learnt,
} from "./library/types.ts";
export type { SpecInput as Spec } from "./spec/parse/parse.ts";
export type { HookItem, HookPage, HookRequest, Hooks } from "./user-code/types.ts";
