// Where a URL leads in the end, and whether that is broken.

import type { Results } from "../crawl/read/results.ts";
import { MAX_REDIRECTS } from "../crawl/rules/offers.ts";
import type { PageRecord } from "../crawl/stored/model.ts";

/** Roughly the memory of each of the cache's two generations. */
const CACHE_BYTES = 24 * 2 ** 20;
const ENTRY_BYTES = 160;

export type Hop = Pick<PageRecord, "status" | "reason" | "location"> & {
  url: string;
  /** Unset where the crawl has no record of the URL. */
  outcome?: PageRecord["outcome"];
};

export interface Trail {
  /** The URL, and each that it redirects to. */
  hops: [Hop, ...Hop[]];
  /** In a word or a status code. Unset unless it is broken. */
  fault?: string;
}

function faultOf(hops: Hop[]): string | undefined {
  const last = hops.at(-1);
  if (last?.outcome === "http-error") return String(last.status);
  if (last?.outcome === "failed") return last.reason ?? "failed";
  if (!last?.location) return undefined;
  return hops.some((hop) => hop.url === last.location) ? "redirect-loop" : "too-many-redirects";
}

/** Returns a function that follows each URL through the crawl's records. It asks the store once for all of a call. */
export function trailFinder(results: Results): (urls: string[]) => Promise<Map<string, Trail>> {
  let young = new Map<string, Hop>();
  let old = new Map<string, Hop>();
  let youngBytes = 0;

  function remember(hop: Hop): void {
    youngBytes += ENTRY_BYTES + hop.url.length + (hop.location?.length ?? 0);
    if (youngBytes > CACHE_BYTES) [old, young, youngBytes] = [young, new Map(), 0];
    young.set(hop.url, hop);
  }

  async function hopsOf(urls: string[]): Promise<Map<string, Hop>> {
    const hops = new Map<string, Hop>();
    const unknown: string[] = [];
    for (const url of new Set(urls)) {
      const hop = young.get(url) ?? old.get(url);
      if (hop) hops.set(url, hop);
      else unknown.push(url);
    }
    const pages = unknown.length ? await results.lookup(unknown) : [];
    for (const [at, url] of unknown.entries()) {
      const { outcome, status, reason, location } = pages[at]?.record ?? {};
      hops.set(url, { url, outcome, status, reason, location: outcome === "redirect" ? location : undefined });
    }
    for (const hop of hops.values()) if (!young.has(hop.url)) remember(hop);
    return hops;
  }

  const onward = ({ hops }: Trail): string | undefined => {
    const next = hops.at(-1)?.location;
    return hops.length > MAX_REDIRECTS || hops.some((hop) => hop.url === next) ? undefined : next;
  };

  return async (urls) => {
    const trails = new Map<string, Trail>();
    for (const [url, hop] of await hopsOf(urls)) trails.set(url, { hops: [hop] });
    for (let open = [...trails.values()].filter(onward); open.length; open = open.filter(onward)) {
      const next = open.map((trail) => onward(trail) as string);
      const hops = await hopsOf(next);
      for (const [at, trail] of open.entries()) trail.hops.push(hops.get(next[at] as string) as Hop);
    }
    for (const trail of trails.values()) trail.fault = faultOf(trail.hops);
    return trails;
  };
}
