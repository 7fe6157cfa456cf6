// What the sites' own logs must show.
import assert from "node:assert/strict";
import type { Row } from "../../../shared/crawl/stored/model.ts";
import { EPOCH } from "./clock.ts";
import type { RunData } from "./memory.ts";
import { LATE_MS } from "./process.ts";
import { nameOfRow } from "./search.ts";
import { type Hit, hostIn } from "./web.ts";
import type { World } from "./world.ts";

const CANCEL_MS = 5000;

/** As docs/reference/limits.md states. */
const FREE_TRIES = 6;

const isRobots = ({ name }: Hit): boolean => name.endsWith("/robots.txt");

function checkHost(world: World, host: string, hits: Hit[]): void {
  const { spec, sites } = world.scenario;
  const delay = (typeof spec.delay === "number" ? spec.delay : spec.delay[0]) * 1000;
  const crawlDelay = ((spec.robots && sites.robots.get(host)?.crawlDelay) || 0) * 1000;
  for (const [index, hit] of hits.entries()) {
    const earlier = hits.slice(0, index);
    const request = `the request for ${hit.name} at ${hit.at - EPOCH}`;
    const open = earlier.filter(({ endedAt, by }) => (endedAt ?? by.diedAt ?? Infinity) > hit.at);
    assert.ok(open.length < spec.concurrency, `${request} was one too many at once`);
    const last = earlier.at(-1);
    const gap = last && (isRobots(last) || isRobots(hit)) ? delay : Math.max(delay, crawlDelay);
    assert.ok(!last || hit.at - last.at >= gap, `${request} came sooner than the delay allows`);
    for (const { endedAt = 0, pausedUntil = 0, by } of earlier) {
      if (hit.at <= endedAt || hit.at >= pausedUntil) continue;
      // A worker can fail between reading the header and storing the pause.
      const unstored = by.mishaps.some((at) => at >= endedAt && at <= Math.min(hit.at, endedAt + 2 * LATE_MS));
      assert.ok(unstored, `${request} came during a pause that Retry-After asked for`);
    }
  }
}

/** Without faults, a URL is asked for again only after an answer that calls for it. */
function checkOnce({ scenario, web }: World, data: RunData, row: Row): void {
  const name = nameOfRow(row);
  const page = scenario.sites.pages.get(name);
  const all = web.hits.filter((hit) => hit.name === name);
  const hits = all.filter(({ refused }) => !refused);
  const whole = hits.filter(({ statusOnly }) => !statusOnly).length;
  const troubled = hostIn(name) === scenario.sites.dead?.host || (page?.kind === "body" && page.trouble);
  const { retries } = scenario.spec;
  const limited = all.length > hits.length || (page?.kind === "body" && page.trouble?.kind === 429);
  const triesARound = retries + 1 + (limited && retries ? FREE_TRIES : 0);
  const tries = triesARound * ((data.counter?.pass ?? 0) + 1);
  const bounces = page?.kind === "body" && page.gate ? 1 : 0;
  assert.ok(
    !limited || all.length <= triesARound * (1 + bounces) * (row.round + 1),
    `${name} was refused and asked for too often`,
  );
  // `retry` asks again for a page whose hook failed.
  const passes = scenario.spec.hooks ? (data.counter?.pass ?? 0) : 0;
  const most = passes + (troubled ? tries : 1 + bounces);
  assert.ok(whole <= most && hits.length - whole <= most, `${name} was asked for ${hits.length} times without a fault`);
}

/** A page may be lost to its host's limit only once its tries are used up. */
export function checkRefused({ scenario, web }: World, name: string): void {
  const { spec, sites, weather } = scenario;
  const page = sites.pages.get(name);
  if (page?.kind === "body" && page.trouble) return;
  const refusals = web.refusalsOf(name);
  assert.ok(refusals > spec.retries, `${name} was given up after ${refusals} refusals`);
  assert.ok(weather !== "calm" || spec.retries === 0, `${name} was lost, since its host's pace was not found`);
}

export function checkManners(world: World, data: RunData): void {
  const { spec, sites, weather } = world.scenario;
  const { hits } = world.web;
  for (const { name, host } of hits) {
    const disallow = spec.robots && sites.robots.get(host)?.disallow;
    assert.ok(!disallow || !name.startsWith(`http://${host}${disallow}`), `${name} was asked for against robots.txt`);
  }
  // The limits rest on the queue giving a host to one worker at a time.
  for (const host of world.seen.rival ? [] : new Set(hits.map((hit) => hit.host))) {
    checkHost(
      world,
      host,
      hits.filter((hit) => hit.host === host),
    );
  }
  if (weather !== "calm") return;
  const { state = "running", endedAt = Infinity } = data.counter ?? {};
  assert.ok(
    hits.every(({ at }) => at <= endedAt + CANCEL_MS),
    `requests went on after the crawl was ${state}`,
  );
  if (state === "finished") for (const row of data.rows()) if (row.record) checkOnce(world, data, row);
}
