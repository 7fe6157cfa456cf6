// The data of a crawl. All of it is plain JSON, and all of it is stored or sent: see FORMAT.
import type { Trail } from "../../extract/gist/calendar.ts";
import type { Fix } from "../../spec/fix.ts";
import type { Call, RequestDetails } from "../../spec/types.ts";
import type { StoredCookie } from "../../web/cookies.ts";
import type { ReferrerPolicy } from "../../web/referrer.ts";

/** The version of every stored item, pack and message. */
export const FORMAT = 4;

export type Outcome = "ok" | "redirect" | "http-error" | "failed" | "skipped";
export type State = "running" | "finished" | "cancelled" | "failed";
export type Limit = "depth" | "maxPages" | "maxCost";

export interface PageRecord {
  url: string;
  method?: string;
  requestBody?: string;
  outcome: Outcome;
  reason?: string;
  /** The cause behind `reason`, in words. */
  detail?: string;
  /** A limit that kept part of an `ok` page from being read, such as `too-many-links`. */
  warning?: string;
  status?: number;
  hops: number;
  parent?: string;
  location?: string;
  contentType?: string;
  charset?: string;
  title?: string;
  bytes?: number;
  sha256?: string;
  fetchedAt?: string;
  /** Milliseconds from the request to the end of the body. */
  responseMs?: number;
  saveAs?: string;
  change?: "new" | "changed" | "unchanged" | "unknown";
  /** Its title, links and items come from its DOM. */
  rendered?: true;
}

/** Every field of a record, in its order. An object, so that the compiler notices one that is left out. */
export const PAGE_FIELDS = Object.keys({
  url: 0,
  method: 0,
  requestBody: 0,
  outcome: 0,
  reason: 0,
  detail: 0,
  warning: 0,
  status: 0,
  hops: 0,
  parent: 0,
  location: 0,
  contentType: 0,
  charset: 0,
  title: 0,
  bytes: 0,
  sha256: 0,
  fetchedAt: 0,
  responseMs: 0,
  saveAs: 0,
  change: 0,
  rendered: 0,
} satisfies Record<keyof PageRecord, 0>) as (keyof PageRecord)[];

/** Why an entry gets no whole answer. */
export type Refusal = Pick<PageRecord, "outcome" | "reason" | "detail" | "status"> & { retryable?: boolean };

export interface Counts {
  ok: number;
  redirect: number;
  httpError: number;
  failed: number;
  skipped: number;
}

/** A way in which a crawl missed what its user plainly wanted. */
export interface Warning {
  /** Stable, for programs. */
  code: string;
  message: string;
  /** What to do about it, in words that name no flag. */
  remedy: string;
  /** The remedy as a change to the spec of a new crawl, where it is one. */
  fix?: Fix;
}

/** The code of the one warning that a crawl whose login failed has. */
export const LOGIN_FAILED = "login-failed";
/** Likewise, for a browser that does not start. */
export const BROWSER_FAILED = "browser-failed";
/** Names a tally, and its warning. */
export const SESSION_REFUSED = "session-refused";

/** Names the tally of pages that were not rendered, and that a script may have filled. */
export const SHELLS = "shells";

/** Names the tally of seeds that show a login's form, at an address that is not named for one. */
export const LOGIN_FORMS = "login-forms";
/** Name the tallies of pages that were got before and after anything showed that the login had worked. */
export const UNCONFIRMED_LOGIN = { doubted: "login-unconfirmed", confirmed: "session-confirmed" };
/** Name the tallies of pages that cookies got: one that asks to log in, and one that a guest is or is not shown alike. */
export const UNCONFIRMED_COOKIES = { doubted: "session-unconfirmed", alike: "cookies-unused", unlike: "cookies-used" };
/** Names the tally of rendered pages that are stored without data whose request failed in passing. */
export const DATA_MISSED = "data-missed";
/** Names the tally of a calendar's pages whose links were not all followed. */
export const CALENDAR_ENDS = "calendar-ends";

export type ChangeCounts = Record<"new" | "changed" | "gone" | "unknown", number>;

export interface Changes {
  /** The id of the baseline. */
  since: string;
  pages: ChangeCounts;
  items: ChangeCounts;
  /** Set if an earlier pass or another crawl of the series has told some of them: the counts of the others. */
  news?: Pick<Changes, "pages" | "items">;
}

/** A host that holds a running crawl up. */
export interface Wait {
  host: string;
  reason: "retry-after" | "crawl-delay" | "delay" | "pace" | "outage" | "login";
  until?: string;
}

export interface Status {
  id: string;
  state: State;
  /** Why it failed. */
  reason?: "login" | "browser" | "deadline";
  /** The cause behind `reason`, in words. */
  detail?: string;
  counts: { total: number; pending: number } & Counts;
  items: number;
  bytes: number;
  limitedBy: Limit[];
  /** Requests left out because one of their variables was null. */
  skippedRequests: number;
  /** Names the crawl's rows and objects. */
  run: string;
  label?: string;
  startedAt: string;
  endedAt?: string;
  /** While it runs: over about the last minute. */
  pagesPerSecond?: number;
  /** While it runs: up to 10, the longest wait first. */
  waiting?: Wait[];
  /** In dollars, on AWS only. */
  estimatedCost?: number;
  /** Once a crawl with a baseline has finished. */
  changes?: Changes;
  /** While it runs, those that the spec alone shows. */
  warnings: Warning[];
}

/** The crawl item. It never changes. */
export interface Crawl {
  v: number;
  id: string;
  run: string;
  label?: string;
  /** A hash of the spec without its secrets, which tells "the same spec". */
  fingerprint: string;
  /** Epoch milliseconds, as every time in this file. */
  createdAt: number;
}

/** The numbers that a settle adds to. */
export interface Totals extends Counts {
  /** Batches not yet settled. */
  pending: number;
  /** URLs taken on. */
  admitted: number;
  items: number;
  bytes: number;
  skippedRequests: number;
}

export interface Counter extends Totals {
  state: State;
  /** 0 at first, and one more with each `retry`. */
  pass: number;
  /** When this pass began. */
  startedAt: number;
  endedAt?: number;
  /** The number of log items. */
  settles: number;
  limitedBy: Limit[];
  /** This pass's finish notice has been dealt with. */
  announced: boolean;
  /** Estimated dollars so far. A home that costs money adds to it in its settle. */
  cost?: number;
  warnings?: Warning[];
  changes?: Changes;
  /** It has finished, and the work that its spec wants after that is still to be done. */
  working?: boolean;
}

/** What is written on the counter around a pass's end. The next pass starts without any of it. */
export const NOTES = ["warnings", "working", "changes"] as const;
export type Notes = Pick<Counter, (typeof NOTES)[number]>;

/** Why a URL is wanted. A `check` is asked for its status alone. */
export type Role = "check" | "image" | "asset" | "page" | "sitemap" | "seed";

/** The best way found to a URL. */
export interface Reach {
  /** Orders reaches: higher is better. It follows from `role` and `hops`. */
  rank: number;
  role: Role;
  /** Remaining. Links are followed from 2 up. */
  depth: number;
  hops: number;
  parent?: string;
  /** A seed's redirect replaced one scope by another. */
  moved?: [from: string, to: string];
  /** A seed's refresh led here, so the scope follows this page's redirect or refresh as it would the seed's. */
  leads?: true;
  /** A digest of the values that a request takes along from the item that led to it. */
  join?: string;
}

/** A URL on offer, with what its entry needs if this batch claims it. */
export interface Offer {
  key: string;
  reach: Reach;
  extra?: Partial<FetchEntry>;
}

/** How a link showed that it acts. With `resource`, a script sends PUT, PATCH or DELETE to what may be a page too. */
export type ActionSign = "method" | "resource" | "confirmation" | "text";

export interface FetchEntry {
  kind: "fetch";
  url: string;
  role: Role;
  depth: number;
  request?: RequestDetails;
  /** The row's round, if not 0. */
  round?: number;
  /** The page that led to it. Its `policy`, unset for the default, says how much of that the request tells. */
  referer?: string;
  policy?: ReferrerPolicy;
  /** How many style sheets led to it. */
  imports?: number;
  /** Short hashes of the URLs that redirected here. */
  chain?: string[];
  /** Cookies that the redirecting host set for this one: see `seal.ts`. Formats 1 and 2 had them in the clear. */
  sealedCookies?: string;
  cookies?: StoredCookie[];
  /** The URL to ask for, where a redirect put a secret into it that `url` does not show. */
  sealedUrl?: string;
  /** `chain` has left its first host, so the request's own credentials stay behind. */
  away?: true;
  /** The origin that the request's own headers are for, where the site has led it to or through another. */
  home?: string;
  /** A hop of `chain` set a cookie. */
  sawCookie?: true;
  /** How often a redirect that set a cookie has bounced back to it. */
  gated?: number;
  /** The earlier crawl's body is gone, so it is asked for without conditions. */
  fresh?: true;
  /** The text of a link to it says that it logs out. */
  logout?: true;
  /** A link to it showed that it acts. */
  action?: ActionSign;
  /** Set if a page of a calendar led to it. */
  trail?: Trail;
  /** How often a twin has waited for the first one's answer. */
  waits?: number;
  /** Failed requests so far. */
  tries?: number;
  /** Refusals so far that only taught the host's pace, and so were no tries. */
  freeTries?: number;
  /** How often it was postponed in the outage of its host that began at `since`. */
  outage?: { since: number; passes: number };
}

export type Entry =
  | FetchEntry
  /** Offer a recorded row's links again, from `offset` on. */
  | { kind: "revisit"; key: string; offset?: number }
  | { kind: "seeds"; offset: number }
  | { kind: "unfold"; call: Call; offset: number }
  /** `folder` is the seed's, with both its slashes. It has had `waits` for the host's own sitemap. */
  | { kind: "sitemaps"; origin: string; moved?: Reach["moved"]; folder?: string; waits?: number }
  /** Reopen what failed, walking the log from `after`. With `abandonedIn`, only take up what that pass abandoned. */
  | { kind: "retry"; after?: string; abandonedIn?: number };

/** Finds a batch's entries in its parent's plan. */
export interface BatchRef {
  batch: string;
  /** Unset for a root batch. */
  parent?: string;
}

export interface PackRef {
  key: string;
  /** Where the links, items and results records start, and where the pack ends. */
  sections: [links: number, items: number, results: number, end: number];
}

export interface BatchState {
  /** Attempts that began to fetch and were not released. Until a pack is pinned, all but the live one are deaths. */
  attempts: string[];
  /** The waiting batches that the first attempt set out to absorb. */
  absorbs: BatchRef[];
  absorbedBy?: string;
  pack?: PackRef;
  /** See `stash.ts`. */
  plan?: string;
  sent?: boolean;
}

export interface BodyRef {
  /** The pack that holds the WARC response record, which is gzipped alone. */
  pack: string;
  offset: number;
  length: number;
  /** The key of the body, where it is an object of its own and the record holds only the headers. */
  file?: string;
  rendering?: Rendering;
}

/** What follows a rendered page's response in its pack: see `rendering.ts`. */
export interface Rendering {
  /** The length of the DOM's record, and of the records of the page's own requests. */
  dom: number;
  requests: number;
  /** Of the DOM's content, which decides whether the page has changed. */
  sha256: string;
  /** The hash that names its file. */
  screenshot?: string;
  /** A hash for each request for data or a script that failed, so that the DOM may lack part of the page. */
  missed?: string[];
}

/** What a fetch leaves on a row. */
export interface Recorded {
  batch: string;
  page: Omit<PageRecord, "hops" | "parent">;
  body?: BodyRef;
  etag?: string;
  lastModified?: string;
  /** With `anchors`: a digest of those that the page has. See `web/anchors.ts`. */
  anchors?: string;
}

export interface Row {
  /** The URL; for a request, the URL, a space and a hash. */
  key: string;
  reach: Reach;
  claimedBy: string;
  raisedBy?: string;
  /** Rises when the row is reopened, which fences off late writes of its old record. */
  round: number;
  reopenedBy?: string;
  /** The reach when the record was first written. Its `parent` may be left out. */
  recordedAt?: Reach;
  record?: Recorded;
}

/** As much of a row as tells whether a link to it is news. */
export type Claim = Pick<Row, "claimedBy" | "raisedBy"> & { rank: number };

export interface LogLine {
  /** Given by the store. Keys sort by time, but a slow settle may land behind one already read. */
  key: string;
  batch: string;
  pass: number;
  at: number;
  pack: PackRef;
  /** How many records and items the pack holds, and how many of the records `retry` would ask for again. */
  records: number;
  items: number;
  retryable: number;
  /** The size of its bodies that are objects of their own. Unset where there are none. */
  fileBytes?: number;
  /** How many of its pages were too deep for their links to be followed. */
  edge: number;
}
