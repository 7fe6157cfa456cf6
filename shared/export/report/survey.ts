// Gathers what a report shows.

import type { Results } from "../../crawl/read/results.ts";
import { MAX_REDIRECTS } from "../../crawl/rules/offers.ts";
import type { PageRecord } from "../../crawl/stored/model.ts";
import { checkLinks, type LinkCheck } from "../links/links.ts";
import { type Trail, trailFinder } from "../links/redirects.ts";

export const MAX_BROKEN = 2000;
/** Of each broken link, and of all together. Every link that is shown keeps its first. */
export const MAX_HOLDERS = 200;
const MAX_ALL_HOLDERS = 20_000;
const MAX_CHAINS = 500;
const TOP_PAGES = 10;
/** Pages this many hops away or more share a bar. */
const LAST_HOPS = 12;
const TIME_STEPS = [10, 50, 100, 250, 500, 1000, 2500, 5000];

export type Bars = [label: string, count: number][];

export interface Survey extends LinkCheck {
  seeds: string[];
  hops: Bars;
  times: Bars;
  /** Why URLs were not `ok`, most frequent first. */
  causes: Bars;
  brokenCount: number;
  chainCount: number;
  /** The longest first. */
  chains: Trail[];
  largest: PageRecord[];
  slowest: PageRecord[];
}

function keepTop(top: PageRecord[], record: PageRecord, field: "bytes" | "responseMs"): void {
  if (record[field] === undefined || record[field] <= (top[TOP_PAGES - 1]?.[field] ?? -1)) return;
  top.push(record);
  top.sort((a, b) => (b[field] ?? 0) - (a[field] ?? 0)).splice(TOP_PAGES);
}

function timeLabel(step: number): string {
  const words = (ms = 0): string => (ms < 1000 ? `${ms} ms` : `${ms / 1000} s`);
  const [from, to] = [TIME_STEPS[step - 1], TIME_STEPS[step]];
  if (!from) return `under ${words(to)}`;
  return to ? `${words(from)}–${words(to)}` : `${words(from)} or more`;
}

async function surveyBroken(results: Results): Promise<LinkCheck & { brokenCount: number }> {
  const { broken: all, unchecked, summary } = await checkLinks(results, MAX_HOLDERS);
  const shown = all.slice(0, MAX_BROKEN);
  const listed = (each: number): number => shown.reduce((sum, link) => sum + Math.min(link.holders, each), 0);
  let each = MAX_HOLDERS;
  while (listed(each) > MAX_ALL_HOLDERS) each--;
  return {
    unchecked,
    summary,
    brokenCount: all.length,
    broken: shown.map((link) => ({ ...link, from: link.from.slice(0, each) })),
  };
}

/** `locations` has the target of each redirect. A chain is shown once, from its start. */
async function surveyChains(
  results: Results,
  locations: Map<string, string>,
): Promise<Pick<Survey, "chains" | "chainCount">> {
  const targets = new Set(locations.values());
  const walked = new Set<string>();
  const starts: { url: string; length: number }[] = [];
  // A loop that nothing leads into has no start, so any of its URLs will do.
  for (const loops of [false, true]) {
    for (const url of locations.keys()) {
      if (loops ? walked.has(url) : targets.has(url)) continue;
      const chain = new Set([url]);
      for (const hop of chain) if (chain.size <= MAX_REDIRECTS) chain.add(locations.get(hop) ?? url);
      for (const hop of chain) walked.add(hop);
      starts.push({ url, length: chain.size });
    }
  }
  const shown = starts.sort((a, b) => b.length - a.length).slice(0, MAX_CHAINS);
  const trails = await trailFinder(results)(shown.map((start) => start.url));
  return { chainCount: starts.length, chains: shown.map((start) => trails.get(start.url) as Trail) };
}

export async function surveyCrawl(results: Results): Promise<Survey> {
  const hops: number[] = [];
  const times: number[] = [];
  const causes = new Map<string, number>();
  const locations = new Map<string, string>();
  const largest: PageRecord[] = [];
  const slowest: PageRecord[] = [];
  const tally = (counts: number[], at: number): void => {
    counts[at] = (counts[at] ?? 0) + 1;
  };
  for await (const { key, record } of results.pages()) {
    const { outcome, responseMs, location } = record;
    tally(hops, Math.min(record.hops, LAST_HOPS));
    if (responseMs !== undefined) tally(times, TIME_STEPS.filter((step) => step <= responseMs).length);
    keepTop(slowest, record, "responseMs");
    if (outcome === "ok") keepTop(largest, record, "bytes");
    else if (outcome !== "redirect") {
      const cause = outcome === "http-error" ? `HTTP ${record.status}` : (record.reason ?? outcome);
      causes.set(cause, (causes.get(cause) ?? 0) + 1);
    } else if (location && key === record.url) locations.set(key, location);
  }
  return {
    seeds: results.spec.seeds.map((seed) => (typeof seed === "string" ? seed : seed.url)),
    hops: Array.from(hops, (count, at) => [at < LAST_HOPS ? String(at) : `${at} or more`, count ?? 0]),
    times: Array.from(times, (count, at) => [timeLabel(at), count ?? 0]),
    causes: [...causes].sort((a, b) => b[1] - a[1]).slice(0, TOP_PAGES),
    largest,
    slowest,
    ...(await surveyChains(results, locations)),
    ...(await surveyBroken(results)),
  };
}
