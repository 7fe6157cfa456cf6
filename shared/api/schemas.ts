// What the routes give. Each export is a component of the OpenAPI document.
import * as z from "zod";
import type { PageRecord, Status } from "../crawl/stored/model.ts";
import type { Link } from "../export/links/links.ts";
import type { MarkdownRow } from "../export/markdown/markdown.ts";
import type { Difference, Hit } from "../features/index.ts";
import type { Fix } from "../spec/fix.ts";
import { LINK_REASONS, PAGE_REASONS, WAIT_REASONS, WARNING_CODES } from "./codes.ts";

const meanings = (codes: Record<string, string>): z.GlobalMeta => ({ "x-enumDescriptions": codes });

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
  id: z.string().describe("The crawl's name"),
  state: z.enum(["running", "finished", "cancelled", "failed"]).describe("An interrupted crawl is still `running`"),
  reason: z.enum(["login", "browser", "deadline"]).optional().describe("Why it failed"),
  detail: z.string().optional().describe("The cause behind the reason, in words"),
  counts: z
    .looseObject({
      total: count,
      pending: count,
      ok: count,
      redirect: count,
      httpError: count,
      failed: count,
      skipped: count,
    })
    .describe("The URLs taken on, those of them that have no record yet, and the records by outcome"),
  items: count.describe("How many items the records gave"),
  bytes: count.describe("The sum of the bodies' sizes, without those that a 304 spared"),
  limitedBy: z.array(z.enum(["depth", "maxPages", "maxCost"])).describe("The limits that left new links unfollowed"),
  skippedRequests: count.describe("Requests left out because one of their variables was null"),
  run: z.string().describe("Names the crawl's rows and objects"),
  label: z.string().optional().describe("The name of its series"),
  startedAt: time.describe("When it started"),
  endedAt: time.optional().describe("When it ended"),
  pagesPerSecond: z.number().optional().describe("While it runs: over about the last minute"),
  waiting: z
    .array(
      z.object({
        host: z.string(),
        reason: z.enum(["retry-after", "crawl-delay", "delay", "pace", "outage", "login"]).meta(meanings(WAIT_REASONS)),
        until: time.optional(),
      }),
    )
    .optional()
    .describe("While it runs: up to 10 hosts that hold it up"),
  estimatedCost: z.number().optional().describe("In dollars, on AWS only"),
  changes: z
    .object({
      since: z.string().describe("The id of the baseline"),
      pages: changeCounts,
      items: changeCounts,
      news: z
        .object({ pages: changeCounts, items: changeCounts })
        .optional()
        .describe("After a retry: those of them that were not told before"),
    })
    .optional()
    .describe("Once a crawl with a baseline has finished"),
  warnings: z
    .array(
      z.object({
        code: z.string().meta(meanings(WARNING_CODES)),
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
  url: z.string().describe("As the URL Standard writes it, without a fragment unless that is an app's route"),
  method: z.string().optional().describe("Of a request that is no GET"),
  requestBody: z.string().optional().describe("The body of such a request"),
  outcome: outcome.describe("`failed` got no usable answer, and `skipped` was never asked for"),
  reason: z.string().optional().describe("Why it failed or was skipped").meta(meanings(PAGE_REASONS)),
  detail: z.string().optional().describe("The cause behind the reason, in words"),
  warning: z
    .string()
    .optional()
    .describe("A limit that kept part of the page from being read, or what a rendered page did not get"),
  status: z.int().optional().describe("The HTTP status"),
  hops: count.describe("The fewest links from a seed. Redirects, images, requests and sitemaps add none"),
  parent: z.string().optional().describe("A page that leads to it at that distance"),
  location: z.string().optional().describe("The target of a redirect"),
  contentType: z.string().optional().describe("The answer's media type"),
  charset: z.string().optional().describe("The charset that it was read in"),
  title: z.string().optional().describe("The page's title, on one line"),
  bytes: count.optional().describe("The size of a 2xx body, decompressed"),
  sha256: z.string().optional().describe("The hash of that body"),
  fetchedAt: time.optional().describe("When the request began"),
  responseMs: z.number().optional().describe("How long the whole answer took"),
  saveAs: z.string().optional().describe("A download's name"),
  rendered: z.literal(true).optional().describe("The title, links and items come from the browser's DOM"),
  change: change
    .optional()
    .describe("Against the baseline, as far as the running crawl could tell. A 304 is `ok`, with the earlier body"),
}) satisfies z.ZodType<PageRecord>;

export const item = z.looseObject({ _url: z.string(), _name: z.string().optional() });

const finalUrl = z.string().optional().describe("Where its redirects end");

export const link = z.looseObject({
  from: z.string().describe("The page, sitemap or style sheet that holds the link"),
  to: z.string().describe("Its URL, with a fragment only if that anchor is missing"),
  status: z.int().nullable().describe("Of `to`; null if it was not asked for"),
  outcome: outcome.nullable().describe("Of `to`, likewise"),
  type: z.enum(["link", "image", "asset"]).describe("Each pair of URLs appears once for each type"),
  broken: z.boolean().describe("Judged where its redirects end"),
  reason: z.string().optional().describe("Why it is broken, or was not checked").meta(meanings(LINK_REASONS)),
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
  url: z.string().describe("The page or document"),
  title: stated.describe("Its title"),
  markdown: z.string().describe("Its text, as GitHub-flavoured Markdown"),
  description: stated.describe("From its meta tags"),
  language: stated.describe("From `lang`, its metadata or `Content-Language`"),
  canonical: stated.describe("From its `link` element or `Link` header"),
  published: stated.describe("From its metadata, in ISO 8601. An ambiguous date is not taken"),
  contentType: z.string().describe("The media type that the body was read as"),
  sha256: z.string().describe("The hash of this row's Markdown"),
  chunk: count.optional().describe("With chunks: counts from 0 in each page"),
  headings: z.array(z.string()).optional().describe("With chunks: the headings above the text, outermost first"),
  anchor: z
    .string()
    .nullable()
    .optional()
    .describe("With chunks: the id of the last of those headings, so that `url#anchor` cites the section"),
  error: z.string().optional().describe("Why a document could not be converted. Its Markdown is then empty"),
}) satisfies z.ZodType<MarkdownRow>;

export const difference = z.looseObject({
  url: z.string().describe("The page"),
  method: z.string().optional().describe("Of a request that is no GET"),
  requestBody: z.string().optional().describe("The body of such a request"),
  change: z
    .enum(["new", "changed", "gone", "unknown"])
    .describe("`unknown` if a failure or a limit in either crawl hides the answer"),
  why: z.string().optional().describe("With `explain`: the reason in words, where no patch shows it"),
  patch: stated
    .optional()
    .describe(
      "If asked for: a unified diff. It is empty if only items or unseen bytes differ, and null if there is no text to compare",
    ),
}) satisfies z.ZodType<Difference>;

const itemDifference = z.looseObject({
  change: difference.shape.change.describe("`unknown` if the crawl could have missed the item"),
  key: z.unknown().describe("The value of the rule's key, or a list of them"),
  before: z.looseObject({}).nullable().describe("The item in the older crawl"),
  after: z.looseObject({}).nullable().describe("The item in the newer crawl"),
  fields: z.array(z.string()).describe("The names of the fields that differ"),
});

const next = z.string().nullable().describe("The cursor of the next page; null when there is no more for now");
const notices = z.array(z.string()).optional().describe("What the list lacks, or what to look out for");
const listOf = (element: z.ZodType): z.ZodObject => z.looseObject({ data: z.array(element), next, notices });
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
  url: z.string().describe("The page, with the anchor of the section that matched best"),
  title: stated.describe("The page's title"),
  headings: z.array(z.string()).describe("The headings above that section, outermost first"),
  snippet: z.string().describe("Plain text from where the words matched"),
  score: z.number().describe("Higher is better. It compares only the hits of one search"),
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
  reusable: z.boolean().optional().describe("Also give the spec as a new crawl needs it"),
});

export const learnt = z.looseObject({
  yaml: z.string().describe("The spec"),
  reusable: z
    .string()
    .optional()
    .describe("The spec with the crawl's login, headers and cookies, and a name for each secret"),
  lacksRequests: z.boolean().describe("It leaves out the crawl's requests, and so suits only the stored pages"),
  items: z.array(z.record(z.string(), z.unknown())).describe("The first items that it gives"),
  examples: count.describe("How many examples are on the pages that were read"),
  agreeing: count.describe("How many of those the spec gives just so"),
  notes: z.array(z.string()),
});

export const draft = z.strictObject({
  text: z.string().describe("A spec in YAML or JSON"),
  secrets: z.record(z.string(), z.string()).optional().describe("The value of each name that stands for a secret"),
  settings: z.record(z.string(), z.unknown()).optional().describe("Keys that take the place of the text's own"),
});

const [number, toggle, globs] = [z.number().optional(), z.boolean().optional(), z.array(z.string()).optional()];
export const fix = z
  .strictObject({
    ...{ maxPages: number, maxBodyBytes: number, timeout: number, include: globs, exclude: globs },
    ...{ robots: toggle, nofollow: toggle, assets: toggle },
    external: z.literal("check").optional(),
    render: z.literal("auto").optional(),
  } satisfies Record<Exclude<keyof Fix, "seeds" | "login">, z.ZodType>)
  .describe("A warning's fix, without seeds and login, which would decide who gets the crawl's secrets");

export const credentials = z.strictObject({
  form: z.record(z.string(), z.string()).optional().describe("For a login with a form"),
  json: z.unknown().optional().describe("For a login with a JSON body"),
  cookies: z.array(z.unknown()).optional().describe("For a crawl with cookies and no login"),
  headers: z.record(z.string(), z.string()).optional().describe("For a crawl with only a Cookie header: all of them"),
});

export const passes = z.object({
  retries: count.describe("How often the crawl was retried"),
  retryable: count.describe("How many URLs and tasks a retry would ask for again"),
  idleSeconds: z.number().describe("The time between the end of each pass and the start of the next"),
});
