// What the routes take and give. Queries are checked with these, and the OpenAPI document is made from them.
import * as z from "zod";
import type { PageRecord, Status } from "../crawl/stored/model.ts";
import type { Link } from "../export/links/links.ts";
import type { MarkdownRow } from "../export/markdown/markdown.ts";
import type { Difference } from "../features/compare/diff.ts";

const DEFAULT_LIMIT = 100;
const MAX_LIMIT = 1000;
/** Each crawl in a list costs a read of its own. */
const MAX_CRAWLS_LIMIT = 100;
const MAX_FILTER_LENGTH = 2000;

const count = z.int().min(0);
const time = z.iso.datetime();
const outcome = z.enum(["ok", "redirect", "http-error", "failed", "skipped"]);
const change = z.enum(["new", "changed", "unchanged", "unknown"]);

export type CrawlStatus = Status & {
  interrupted?: true;
  site?: string;
  warnings?: { message: string; remedy: string }[];
};

export const status = z.looseObject({
  id: z.string(),
  state: z.enum(["running", "finished", "cancelled", "failed"]),
  reason: z.enum(["login", "deadline"]).optional().describe("Why it failed"),
  detail: z.string().optional().describe("The cause behind the reason, in words"),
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
  interrupted: z.literal(true).optional().describe("Locally: it has not ended, and no process is running it"),
  site: z.string().optional().describe("Its first seed, in the list of crawls only"),
}) satisfies z.ZodType<CrawlStatus>;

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

const finalUrl = z.string().optional().describe("Where its redirects end");

export const link = z.looseObject({
  from: z.string(),
  to: z.string(),
  status: z.int().nullable(),
  outcome: outcome.nullable(),
  type: z.enum(["link", "image", "asset"]),
  broken: z.boolean(),
  reason: z.string().optional().describe("A status, or a word such as missing-anchor or blocked"),
  finalUrl,
}) satisfies z.ZodType<Link>;

export const brokenUrl = z.object({
  url: z.string(),
  reason: z.string(),
  finalUrl,
  holders: count.describe("How many pages hold it; 0 for a seed"),
  from: z.array(z.string()).describe("The first of those pages"),
});
export type BrokenUrl = z.infer<typeof brokenUrl>;

const stated = z.string().nullable();
export const markdownRow = z.looseObject({
  url: z.string(),
  title: stated,
  markdown: z.string(),
  description: stated,
  language: stated,
  canonical: stated,
  published: stated,
  contentType: z.string(),
  sha256: z.string().describe("Of the Markdown"),
  chunk: count.optional(),
  headings: z.array(z.string()).optional(),
  error: z.string().optional().describe("Why a document could not be converted. Its Markdown is then empty"),
}) satisfies z.ZodType<MarkdownRow>;

export const difference = z.looseObject({
  url: z.string(),
  method: z.string().optional(),
  requestBody: z.string().optional(),
  change: z.enum(["new", "changed", "gone", "unknown"]),
  patch: stated.optional(),
}) satisfies z.ZodType<Difference>;

const next = z.string().nullable().describe("The cursor of the next page; null when there is no more for now");
const listOf = (element: z.ZodType): z.ZodObject => z.looseObject({ data: z.array(element), next });
export const crawlList = listOf(status);
export const pageList = listOf(page);
export const itemList = listOf(item);
export const linkList = listOf(link);
export const brokenList = listOf(brokenUrl).extend({
  count: count.describe("How many URLs are broken in all"),
  unchecked: z.record(z.string(), count).describe("How many linked URLs were not checked, by reason"),
  summary: z.string().describe("What the check found and what it left out, in a sentence"),
});
export const markdownList = listOf(markdownRow);
export const differenceList = listOf(difference);

const histogram = z.record(z.string(), count);
export const histograms = z.object({
  hops: histogram.describe("Pages by their distance from a seed"),
  seconds: histogram.describe("Pages by the second of the Unix epoch in which they were fetched"),
  cursor: z.string().nullable().describe("Counts on from here, now or once the crawl has recorded more"),
  more: z.boolean().describe("Whether recorded pages were left uncounted"),
});
export type Histograms = z.infer<typeof histograms>;

export const problem = z.looseObject({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string(),
  damaged: z.array(z.string()).optional().describe("The objects that a list could not read. Its other fields follow"),
});

const whole = (min: number, max: number): z.ZodType<number, unknown> => {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.preprocess(
    (text) => (typeof text === "string" && /^\d+$/.test(text) ? Number(text) : text),
    z.int({ error }).min(min, { error }).max(max, { error }),
  );
};
const text = z.string().max(MAX_FILTER_LENGTH, { error: `must be at most ${MAX_FILTER_LENGTH} characters` });
const toggle = z.stringbool({ truthy: ["true", "1"], falsy: ["false", "0"] });
const cursor = z.string().optional().describe("As an earlier answer of this route gave it");
const paging = { cursor, limit: whole(1, MAX_LIMIT).default(DEFAULT_LIMIT) };

export const noQuery = z.strictObject({});
export const startQuery = z.strictObject({ id: z.string().optional().describe("For a spec that has no id") });
export const resumeQuery = z.strictObject({
  deadline: whole(1, 10 ** 9)
    .optional()
    .describe("On AWS: a later deadline, in seconds from the start"),
});
export const pagingQuery = z.strictObject(paging);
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

/** Chooses among several requests to one URL. */
const request = {
  method: z.string().optional().describe("The record's method; GET where it has none"),
  requestBody: z.string().optional().describe("The record's requestBody"),
};

export const bodyQuery = z.strictObject({
  url: z.string({ error: "is required" }).describe("The page's URL"),
  ...request,
  part: z.enum(["rendered", "screenshot"]).optional().describe("Of a rendered page: its DOM, or its PNG"),
});
export const linksQuery = z.strictObject({
  ...paging,
  broken: toggle.optional(),
  to: z.string().optional().describe("Only the links to this URL, or to a fragment of it"),
});
export const markdownQuery = z.strictObject({
  ...paging,
  url: z.string().optional().describe("Only this page"),
  ...request,
  select: text.optional().describe("A CSS selector for the part of each page to keep"),
  remove: text.optional().describe("A CSS selector for what else to take away"),
  unique: toggle.optional().describe("One row for pages that share a canonical URL or their text"),
  chunk: whole(1, 10 ** 9)
    .optional()
    .describe("Rows of at most so many characters"),
});
export const diffQuery = z.strictObject({
  ...paging,
  since: z.string({ error: "is required" }).describe("The id of the older crawl"),
  patch: toggle.optional().describe("Adds a unified diff of each page's Markdown"),
});
export const exportQuery = z.strictObject({
  format: z.enum(["jsonl", "json", "csv"]).default("jsonl"),
  raw: toggle.optional().describe("CSV with no ' before formulas and long numbers"),
  changed: toggle.optional().describe("Only what comes from new and changed pages"),
});
export const itemsExportQuery = exportQuery.extend({ name: itemsQuery.shape.name });

export type PagingQuery = z.infer<typeof pagingQuery>;
export type LinksQuery = z.infer<typeof linksQuery>;
export type MarkdownQuery = z.infer<typeof markdownQuery>;
export type DiffQuery = z.infer<typeof diffQuery>;
export type ExportQuery = z.infer<typeof exportQuery>;
export type CrawlsQuery = z.infer<typeof crawlsQuery>;
export type PagesQuery = z.infer<typeof pagesQuery>;
export type ItemsQuery = z.infer<typeof itemsQuery>;
