// Where a URL leads in the end, and whether that is broken.

import { LRUCache } from "lru-cache";
import type { Results } from "../../crawl/read/results.ts";
import { counterOf } from "../../crawl/read/status.ts";
import { MAX_REDIRECTS } from "../../crawl/rules/offers.ts";
import type { PageRecord } from "../../crawl/stored/model.ts";
import { BLOCKED, robotsErrorIn, TURNED_AWAY, turnsRobotsAway } from "../../web/blocked.ts";

const CACHE_BYTES = 48 * 2 ** 20;
const ENTRY_BYTES = 160;

export type Hop = Pick<PageRecord, "status" | "reason" | "location"> & {
  url: string;
  /** Unset where the crawl has no record of the URL. */
  outcome?: PageRecord["outcome"];
  /** All of it came that a link check needs. */
  whole?: boolean;
  anchors?: string;
  /** The server error that its host gave for robots.txt, which kept it from being asked for. */
  hostError?: string;
};

export interface Trail {
  /** The URL, and each that it redirects to. */
  hops: [Hop, ...Hop[]];
  /** In a word or a status code. Unset unless it is broken. */
  fault?: string;
  /** Why it is not broken, though the crawl got no page. */
  excuse?: string;
}

/** Cloudflare puts this link in the place of an e-mail address, and a script turns it back. */
const EMAIL_STAND_IN = /^[^?]*\/cdn-cgi\/l\/email-protection(?:\?|$)/;

function excuseOf({ url, outcome, status = 0, reason, whole }: Hop): string | undefined {
  if (EMAIL_STAND_IN.test(url)) return "email";
  if (reason === BLOCKED || turnsRobotsAway(status)) return BLOCKED;
  // The site gave the page, and it was our limit or rule that failed.
  return outcome === "failed" && status >= 200 && status < 300 && (whole || reason === "too-large")
    ? reason
    : undefined;
}

function faultOf(hops: Hop[]): string | undefined {
  const last = hops.at(-1);
  if (last?.hostError) return last.hostError;
  if (last?.outcome === "http-error") return String(last.status);
  if (last?.reason === "too-large" && last.status) return String(last.status);
  if (last?.outcome === "failed") return last.reason ?? "failed";
  if (!last?.location) return undefined;
  return hops.some((hop) => hop.url === last.location) ? "redirect-loop" : "too-many-redirects";
}

/** Why the crawl has a record of where it ends, and yet cannot say whether it is broken. */
export function doubtOf({ hops, fault, excuse }: Trail): string | undefined {
  const last = hops.at(-1);
  if (fault || excuse) return excuse === BLOCKED ? excuse : undefined;
  return last?.outcome === "skipped" ? last.reason : undefined;
}

export type KnownHops = LRUCache<string, Hop>;

const noHops = (): KnownHops =>
  new LRUCache({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ url, location = "", anchors = "" }) =>
      ENTRY_BYTES + url.length + location.length + anchors.length,
  });

let last: { key: string; known: KnownHops } | undefined;

/** For a list that is walked in many calls: what the earlier ones looked up, unless a record may have changed since. */
export async function keptHops({ ports, crawl }: Results): Promise<KnownHops> {
  const { state, pass, settles } = await counterOf(ports, crawl);
  const key = `${crawl.run} ${pass} ${settles} ${state}`;
  if (last?.key !== key || state === "running") last = { key, known: noHops() };
  return last.known;
}

/** Returns a function that follows each URL through the crawl's records. It asks the store once for all of a call. */
export function trailFinder(results: Results, known = noHops()): (urls: string[]) => Promise<Map<string, Trail>> {
  async function hopsOf(urls: string[]): Promise<Map<string, Hop>> {
    const hops = new Map<string, Hop>();
    const unknown: string[] = [];
    for (const url of new Set(urls)) {
      const hop = known.get(url);
      if (hop) hops.set(url, hop);
      else unknown.push(url);
    }
    const pages = unknown.length ? await results.lookup(unknown) : [];
    for (const [at, url] of unknown.entries()) {
      const { outcome, status, reason: own, detail, location, sha256 } = pages[at]?.record ?? {};
      // A host that turns all robots away does so at its robots.txt already.
      const reason = detail?.endsWith(TURNED_AWAY) ? BLOCKED : own;
      const next = outcome === "redirect" ? location : undefined;
      const hostError = outcome === "skipped" ? robotsErrorIn(detail) : undefined;
      const whole = sha256 !== undefined || pages[at]?.role === "check";
      const hop = { url, outcome, status, reason, location: next, whole, anchors: pages[at]?.anchors, hostError };
      hops.set(url, hop);
      known.set(url, hop);
    }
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
    for (const trail of trails.values()) {
      trail.excuse = excuseOf(trail.hops.at(-1) as Hop);
      if (!trail.excuse) trail.fault = faultOf(trail.hops);
    }
    return trails;
  };
}
