// What the routes take and give. Queries are checked with these, and the OpenAPI document is made from them.
import * as z from "zod";
import type { PageRecord, Status } from "../crawl/stored/model.ts";

const DEFAULT_LIMIT = 100;
const MAX_LIMIT = 1000;
/** Each crawl in a list costs a read of its own. */
const MAX_CRAWLS_LIMIT = 100;
const MAX_FILTER_LENGTH = 2000;

const count = z.int().min(0);
const time = z.iso.datetime();
const outcome = z.enum(["ok", "redirect", "http-error", "failed", "skipped"]);
const change = z.enum(["new", "changed", "unchanged"]);

export const status = z.looseObject({
  id: z.string(),
  state: z.enum(["running", "finished", "cancelled", "failed"]),
  counts: z.looseObject({
    total: count,
    pending: count,
    ok: count,
    redirect: count,
    httpError: count,
    failed: count,
    skipped: count,
  }),
  items: count,
  bytes: count,
  limitedBy: z.array(z.enum(["depth", "maxPages", "maxCost"])).describe("The limits that left new links unfollowed"),
  skippedRequests: count.describe("Requests left out because one of their variables was null"),
  run: z.string().describe("Names the crawl's rows and objects"),
  label: z.string().optional(),
  startedAt: time,
  endedAt: time.optional(),
  estimatedCost: z.number().optional().describe("In dollars, on AWS only"),
  warnings: z
    .array(z.object({ code: z.string(), message: z.string(), remedy: z.string() }))
    .describe("The ways in which the crawl missed its point, and what to do about each"),
}) satisfies z.ZodType<Status>;

export const page = z.looseObject({
  url: z.string(),
  method: z.string().optional(),
  requestBody: z.string().optional(),
  outcome,
  reason: z.string().optional().describe("Why it failed or was skipped, such as timeout or robots"),
  detail: z.string().optional().describe("The cause behind the reason, in words"),
  warning: z.string().optional().describe("A limit that kept part of the page from being read"),
  status: z.int().optional(),
  hops: count.describe("Fewest links from a seed"),
  parent: z.string().optional().describe("A page that links to it at that distance"),
  location: z.string().optional().describe("The target of a redirect"),
  contentType: z.string().optional(),
  charset: z.string().optional(),
  title: z.string().optional(),
  bytes: count.optional(),
  sha256: z.string().optional(),
  fetchedAt: time.optional(),
  responseMs: z.number().optional(),
  saveAs: z.string().optional(),
  change: change.optional(),
}) satisfies z.ZodType<PageRecord>;

export const item = z.looseObject({ _url: z.string(), _name: z.string().optional() });

const next = z.string().nullable().describe("The cursor of the next page; null when there is no more for now");
const listOf = (element: z.ZodType): z.ZodType => z.looseObject({ data: z.array(element), next });
export const crawlList = listOf(status);
export const pageList = listOf(page);
export const itemList = listOf(item);

const histogram = z.record(z.string(), count);
export const histograms = z.object({
  hops: histogram.describe("Pages by their distance from a seed"),
  seconds: histogram.describe("Pages by the second of the Unix epoch in which they were fetched"),
  cursor: z.string().nullable().describe("Counts on from here, now or once the crawl has recorded more"),
  more: z.boolean().describe("Whether recorded pages were left uncounted"),
});
export type Histograms = z.infer<typeof histograms>;

export const problem = z.looseObject({ type: z.string(), title: z.string(), status: z.int(), detail: z.string() });

const whole = (min: number, max: number): z.ZodType<number, unknown> => {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.preprocess(
    (text) => (typeof text === "string" && /^\d+$/.test(text) ? Number(text) : text),
    z.int({ error }).min(min, { error }).max(max, { error }),
  );
};
const text = z.string().max(MAX_FILTER_LENGTH, { error: `must be at most ${MAX_FILTER_LENGTH} characters` });
const cursor = z.string().optional().describe("As an earlier answer of this route gave it");
const paging = { cursor, limit: whole(1, MAX_LIMIT).default(DEFAULT_LIMIT) };

export const noQuery = z.strictObject({});
export const crawlsQuery = z.strictObject({ cursor, limit: whole(1, MAX_CRAWLS_LIMIT).default(DEFAULT_LIMIT) });
export const pagesQuery = z.strictObject({
  ...paging,
  outcome: outcome.optional(),
  status: whole(100, 999).optional().describe("The HTTP status"),
  hops: whole(0, 1_000_000).optional(),
  change: change.optional(),
  type: text.optional().describe("The start of the content type, such as image/"),
  q: text.optional().describe("Text in the URL or title, in any case"),
});
export const itemsQuery = z.strictObject({ ...paging, name: text.optional().describe("The name of the items' rule") });
export const histogramsQuery = z.strictObject({ cursor });
export const bodyQuery = z.strictObject({ url: z.string({ error: "is required" }).describe("The page's URL") });

export type CrawlsQuery = z.infer<typeof crawlsQuery>;
export type PagesQuery = z.infer<typeof pagesQuery>;
export type ItemsQuery = z.infer<typeof itemsQuery>;
