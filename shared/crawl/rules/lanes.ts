// A step costs the same whatever it holds, so in a broad crawl small hosts share their steps: each belongs to a lane.
// A host that would hold its lane up is set apart, for good. From then on its lane only passes its entries on.
import type { Spec } from "../../spec/types.ts";
import { hostOf } from "../../web/url.ts";
import { shortHash } from "../stored/keys.ts";
import type { Entry } from "../stored/model.ts";

/** No host's name starts with this. */
const LANE = "#";
/** Even its smallest steps must be a small part of `maxCost`, so a cheap crawl has fewer lanes. */
const FOR_THE_MONEY = { dollarsEach: 0.025, least: 4 };

export const isLane = (group: string): boolean => group.startsWith(LANE);

export const laneOf = (host: string, lanes: number): string =>
  `${LANE}${Number.parseInt(shortHash(host).slice(0, 8), 16) % lanes}`;

/**
 * The lane to which `from` sends an entry of `host`. A step gets only one receive of ten messages, so a lane must not be
 * written to by all others. Each writes to `fanOut` of them, as in a de Bruijn graph: a hop shifts one more digit of the
 * goal into the lane's number, so 8 lanes take one hop, 64 two and 512 three.
 */
export function nextLane(from: string, host: string, lanes: number, fanOut: number): string {
  const numberOf = (group: string): number => Number((isLane(group) ? group : laneOf(group, lanes)).slice(LANE.length));
  const [here, goal] = [numberOf(from), numberOf(host)];
  for (let span = 1; here !== goal; span *= fanOut) {
    const digits = (((goal - here * span * fanOut) % lanes) + lanes) % lanes;
    if (digits < span * fanOut) return `${LANE}${(here * fanOut + Math.floor(digits / span)) % lanes}`;
  }
  return `${LANE}${goal}`;
}

/** Empty for an entry that is of no host. */
export function hostOfEntry(entry: Entry): string {
  if (entry.kind === "fetch") return hostOf(entry.url);
  if (entry.kind === "revisit") return hostOf(entry.key);
  return entry.kind === "sitemaps" ? hostOf(entry.origin) : "";
}

export const seedHosts = ({ seeds }: Spec): number =>
  new Set(seeds.map((seed) => (typeof seed === "string" ? seed : seed.url).split("/", 3)[2])).size;

/** How many lanes a new crawl gets, of those that its home offers. None if it stays on a few hosts. */
export function lanesFor(spec: Spec, offered = 0): number | undefined {
  const broad =
    spec.scope === "any" || spec.scope === "domain" || spec.external === "check" || seedHosts(spec) > offered;
  // One browser renders a few pages at a time, so its step is full with one host.
  if (!offered || !broad) return undefined;
  const affordable = Math.floor((spec.maxCost ?? Infinity) / FOR_THE_MONEY.dollarsEach);
  return Math.min(offered, Math.max(FOR_THE_MONEY.least, affordable));
}
