import { maxPagesOf } from "../../spec/extent.ts";
import type { Spec } from "../../spec/types.ts";
import type { Counter, Counts, Limit, Totals } from "../stored/model.ts";

/** The least that a URL which is taken on, but not yet fetched, is expected to cost in dollars. */
const URL_COST = 3e-6;
/** What taking it on has cost already. */
const CLAIM_COST = 1e-6;
/** A crawl's start costs about as much as this many URLs, which must not make its first few look dear. */
const START_URLS = 200;

/** What recording a URL as skipped costs. */
const SKIP_COST = 0.8e-6;
/** This far past `maxCost`, the URLs that wait are given up. */
const OVERRUN = { share: 0.05, least: 0.005 };
/** What waiting for a host costs a second, and the most that a URL pays for it, since a longer wait is deferred. */
const WAIT_COST = { second: 6e-6, most: 20e-6 };

/** The most that offering a link costs: to claim it, or only to look for it once the crawl is full. */
const OFFER_COST = { open: 0.7e-6, full: 0.125e-6 };
/** What all the steps that run at once may spend on links: a share of what is left, or at least one of the whole. */
const AT_ONCE = { left: 0.25, whole: 0.08 };

export const recordedOf = (counts: Counts): number =>
  counts.ok + counts.redirect + counts.httpError + counts.failed + counts.skipped;

/** How many more URLs the crawl may take on, and the limit that says so. Once it is 0 it stays 0. See `Run.pageCost`. */
export function roomOf(spec: Spec, counter: Counter, pageCost = 0): { room: number; limit: Limit } {
  const { maxCost, delay } = spec;
  const room = Math.max(0, maxPagesOf(spec) - counter.admitted);
  if (maxCost === undefined || counter.cost === undefined) return { room, limit: "maxPages" };
  const recorded = recordedOf(counter);
  const waiting = counter.admitted - recorded;
  // A slow or broad crawl pays several times more for a URL, as its cost so far shows.
  const waitCost = Math.min(WAIT_COST.most, WAIT_COST.second * (typeof delay === "number" ? delay : delay[0]));
  const spent = counter.cost - waiting * CLAIM_COST + START_URLS * pageCost;
  const urlCost = Math.max(URL_COST, waitCost, spent / (recorded + START_URLS));
  const affordable = counter.limitedBy.includes("maxCost")
    ? 0
    : Math.floor((maxCost - counter.cost) / urlCost) - waiting;
  return affordable < room ? { room: Math.max(0, affordable), limit: "maxCost" } : { room, limit: "maxPages" };
}

export const NO_TOTALS: Readonly<Totals> = {
  pending: 0,
  admitted: 0,
  ok: 0,
  redirect: 0,
  httpError: 0,
  failed: 0,
  skipped: 0,
  items: 0,
  bytes: 0,
  skippedRequests: 0,
};

/** What it would cost to give up every URL that waits. */
const skippingCost = (counter: Counter): number => (counter.admitted - recordedOf(counter)) * SKIP_COST;

/** URLs are taken on long before they are fetched, at a guess of their cost. This is for when the guess was too low. */
export function isSpent({ maxCost }: Spec, counter: Counter): boolean {
  if (maxCost === undefined || counter.cost === undefined) return false;
  const limit = maxCost + Math.max(OVERRUN.least, maxCost * OVERRUN.share);
  return counter.cost + skippingCost(counter) >= limit;
}

/** The counter hears of a step's cost only at its end, so each of the `steps` that run at once may offer only so many URLs. */
export function affordableOffers(spec: Spec, counter: Counter, steps: number, pageCost?: number): number {
  const { maxCost } = spec;
  if (maxCost === undefined || counter.cost === undefined) return Infinity;
  const left = maxCost - counter.cost - skippingCost(counter);
  const dollars = Math.max(left * AT_ONCE.left, maxCost * AT_ONCE.whole) / steps;
  return Math.floor(dollars / OFFER_COST[roomOf(spec, counter, pageCost).room ? "open" : "full"]);
}
