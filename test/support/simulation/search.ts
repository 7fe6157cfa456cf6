// The plain breadth-first search that a crawl's rows must agree with. It shares no code with the engine.
import assert from "node:assert/strict";
import type { Recorded, Role, Row } from "../../../shared/crawl/stored/model.ts";
import type { RunData } from "./memory.ts";
import { hostIn, nameOf } from "./web.ts";
import type { World } from "./world.ts";

interface Way {
  name: string;
  role: Role;
  hops: number;
  from?: string;
}

type Page = Recorded["page"];

const KINDS: Record<Role, number> = { seed: 0, sitemap: 0, page: 0, image: 1, check: 2 };
const ROLES = Object.keys(KINDS);

/** Below 0 if the first way is the better. */
const compare = (a: Omit<Way, "name">, b: Omit<Way, "name">): number =>
  KINDS[a.role] - KINDS[b.role] || a.hops - b.hops || ROLES.indexOf(a.role) - ROLES.indexOf(b.role);

export const nameOfRow = ({ record }: Row): string => nameOf(record?.page.url ?? "", record?.page.requestBody);

function waysOn({ scenario, web }: World, { name: from, role, hops }: Way, page: Page, depth: number): Way[] {
  const { spec, scope } = scenario;
  const content = web.served.get(page.sha256 ?? "") ?? {};
  const ways: Way[] = [];
  const add = (name: string, role: Role, hops: number): unknown => ways.push({ name, role, hops, from });
  const wanted = (url: string): boolean => !spec.exclude || !url.endsWith("/p3");
  const link = (url: string, hops: number, checks: boolean): void => {
    if (!wanted(url)) return;
    if (!scope || scope.includes(hostIn(url))) add(url, "page", hops);
    else if (checks && spec.external === "check") add(url, "check", hops);
  };

  if (page.outcome === "redirect" && page.location) {
    if (role === "page") link(page.location, hops, true);
    else if (role === "seed" || wanted(page.location)) add(page.location, role, hops);
    return ways;
  }
  if (KINDS[role] > 0) return ways;
  // A page whose hook failed has no items to lead to their details.
  const requests = content.requests?.filter((name) => page.reason !== "hook" || !name.includes("/detail/"));
  for (const name of requests ?? []) ways.push({ name, role: "seed", hops: 0 });
  for (const url of (hops + 1 < depth && content.links) || []) link(url, hops + 1, true);
  for (const url of (spec.images && content.images?.filter(wanted)) || []) add(url, "image", hops);
  for (const url of content.listed ?? []) link(url, hops, false);
  for (const url of content.sitemaps ?? []) add(url, "sitemap", hops);
  if (spec.sitemaps && role === "seed" && !/^(api|cdn)\./.test(hostIn(from))) {
    ways.push({ name: `http://${hostIn(from)}/sitemap.xml`, role: "sitemap", hops: 0 });
  }
  return ways;
}

/** Returns every way that was met, the best first for each place. Only the first way to a place is followed. */
function search(world: World, placeOf: (way: Way) => string, pagesOf: (way: Way) => Page[]): Map<string, Way[]> {
  const { spec, requests } = world.scenario;
  const seeds = [...spec.seeds.filter((seed) => typeof seed === "string"), ...requests];
  const queue = seeds.map((name): Way => ({ name, role: "seed", hops: 0 }));
  const met = new Map<string, Way[]>();
  for (let way = queue.shift(); way; way = queue.sort(compare).shift()) {
    const ways = met.get(placeOf(way)) ?? [];
    met.set(placeOf(way), ways);
    if (ways.push(way) > 1) continue;
    for (const page of pagesOf(way)) queue.push(...waysOn(world, way, page, spec.depth));
  }
  return met;
}

/**
 * Two searches bound the result: over the records that stand, each URL in its best role; and over every record
 * that a row ever had, in any role. They differ only where a URL was asked for twice, or wanted in two roles.
 */
export function checkSearch(world: World, data: RunData, complete: boolean): void {
  const { spec } = world.scenario;
  const rows = new Map(data.rows().flatMap((row) => (row.record ? [[nameOfRow(row), row] as const] : [])));
  const history = new Map<string, Page[]>();
  for (const versions of data.versions.values()) {
    const recorded = versions.filter((row) => row.record);
    const pages = new Map(recorded.map(({ round, record }) => [round, record?.page as Page]));
    if (recorded[0]) history.set(nameOfRow(recorded[0]), [...pages.values()]);
  }

  const may = search(
    world,
    ({ name, role }) => `${role} ${name}`,
    ({ name }) => history.get(name) ?? [],
  );
  for (const [name, { reach }] of rows) {
    const ways = may.get(`${reach.role} ${name}`)?.filter(({ hops }) => hops <= reach.hops) ?? [];
    assert.ok(ways.length, `${name} is recorded as a ${reach.role} at ${reach.hops} hops, but no such way leads to it`);
    assert.ok(
      ways.some(({ from }) => !from || from === reach.parent),
      `${name} has the wrong parent ${reach.parent}`,
    );
  }
  if (!complete) return;

  const standing = ({ name, role }: Way): Page[] => {
    const row = rows.get(name);
    // A record that `retry` has replaced may have led to it in a better role, and it was then followed in that one.
    return row && KINDS[row.reach.role] >= KINDS[role] ? [row.record?.page as Page] : [];
  };
  const must = [...search(world, ({ name }) => name, standing).values()].map(([best]) => best as Way);
  const { limitedBy = [], cost = 0 } = data.counter ?? {};
  // The one exception that the guarantees name: half a cent past it, less what is set aside for the URLs that wait.
  const gaveUp = limitedBy.includes("maxCost") && cost > (spec.maxCost ?? Infinity) + 0.004;
  for (const best of must) {
    const reach = rows.get(best.name)?.reach;
    if (reach)
      assert.ok(gaveUp || compare(reach, best) <= 0, `${best.name} is too far: a ${best.role} at ${best.hops} hops`);
    else if (!limitedBy.includes("maxCost")) {
      assert.ok(rows.size === spec.maxPages, `${best.name} is missing, though ${best.from} leads to it`);
      assert.ok(limitedBy.includes("maxPages"), "the cap cut the crawl in silence");
    }
  }
  if (limitedBy.includes("maxCost")) {
    world.note("a crawl that maxCost cut");
    assert.ok(spec.maxCost, "maxCost is named, but was not set");
    return;
  }
  if (limitedBy.includes("maxPages")) {
    assert.equal(rows.size, spec.maxPages, "the cap is named, but was not reached");
    return;
  }
  const beyond = [...rows].flatMap(([name, { reach }]) =>
    standing({ name, ...reach }).flatMap((page) => waysOn(world, { name, ...reach }, page, Infinity)),
  );
  const cut = beyond.some(({ name }) => !rows.has(name));
  assert.equal(limitedBy.includes("depth"), cut, "limitedBy is wrong about depth");
}
