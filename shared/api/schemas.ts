// What the routes give. Each export is a component of the OpenAPI document.
import * as z from "zod";
import type { PageRecord, Status } from "../crawl/stored/model.ts";
import type { Link } from "../export/links/links.ts";
import type { MarkdownRow } from "../export/markdown/markdown.ts";
import type { Difference, Hit } from "../features/index.ts";

const count = z.int().min(0);
const time = z.iso.datetime();
const outcome = z.enum(["ok", "redirect", "http-error", "failed", "skipped"]);
const change = z.enum(["new", "changed", "unchanged", "unknown"]);

export type CrawlStatus = Status & {
  interrupted?: true;
  site?: string;
};

const changeCounts = z.object({ new: count, changed: count, gone: count, unknown: count });

export const status = z.looseObject({
  id: z.string(),
  state: z.enum(["running", "finished", "cancelled", "failed"]),
  reason: z.enum(["login", "browser", "deadline"]).optional().describe("Why it failed"),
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
  pagesPerSecond: z.number().optional().describe("While it runs: over about the last minute"),
  waiting: z
    .array(
      z.object({
        host: z.string(),
        reason: z.enum(["retry-after", "crawl-delay", "delay", "pace", "outage", "login"]),
        until: time.optional(),
      }),
    )
    .optional()
    .describe("While it runs: up to 10 hosts that hold it up"),
  estimatedCost: z.number().optional().describe("In dollars, on AWS only"),
  changes: z
    .object({ since: z.string().describe("The id of the baseline"), pages: changeCounts, items: changeCounts })
    .optional()
    .describe("Once a crawl with a baseline has finished"),
  warnings: z
    .array(
      z.object({
        code: z.string(),
        message: z.string(),
        remedy: z.string(),
        fix: z
          .looseObject({})
          .optional()
          .describe("The remedy as keys of a spec. A list is added to the spec's own, and any other value replaces it"),
      }),
    )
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
  anchor: z.string().nullable().optional(),
  error: z.string().optional().describe("Why a document could not be converted. Its Markdown is then empty"),
}) satisfies z.ZodType<MarkdownRow>;

export const difference = z.looseObject({
  url: z.string(),
  method: z.string().optional(),
  requestBody: z.string().optional(),
  change: z.enum(["new", "changed", "gone", "unknown"]),
  patch: stated.optional(),
}) satisfies z.ZodType<Difference>;

const itemDifference = z.looseObject({
  change: difference.shape.change,
  key: z.unknown().describe("The value of the rule's key, or a list of them"),
  before: z.looseObject({}).nullable(),
  after: z.looseObject({}).nullable(),
  fields: z.array(z.string()).describe("The names of the fields that differ"),
});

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
export const differenceList = listOf(z.union([difference, itemDifference]));

export const hit = z.looseObject({
  url: z.string().describe("With the section's anchor"),
  title: stated,
  headings: z.array(z.string()),
  snippet: z.string().describe("Plain text"),
  score: z.number(),
}) satisfies z.ZodType<Hit>;
export const hitList = z.looseObject({
  data: z.array(hit),
  notices: z.array(z.string()).optional().describe("Such as pages that the index lacks"),
});
export const pending = z.looseObject({ detail: z.string().describe("What is being waited for") });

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

export const lesson = z.strictObject({
  examples: z.array(z.record(z.string(), z.unknown())).optional().describe("Rows as the items of a crawl have them"),
  spec: z.string().optional().describe("The text of a spec to mend, or to add a rule to"),
  render: z.boolean().optional().describe("Prefer the JSON that a rendered page loaded"),
});

export const learnt = z.looseObject({
  yaml: z.string().describe("The spec"),
  items: z.array(z.record(z.string(), z.unknown())).describe("The first items that it gives"),
  examples: count.describe("How many examples are on the pages that were read"),
  agreeing: count.describe("How many of those the spec gives just so"),
  notes: z.array(z.string()),
});
