// What one seed stands for: a web, a spec, a home, what the user does, and which faults strike.
import type { Budget } from "../../../shared/crawl/rules/budget.ts";
import type { Spec } from "../../../shared/spec/types.ts";
import { drawApi } from "./api.ts";
import type { Dice } from "./dice.ts";
import { drawSites, type Sites } from "./sites.ts";

/** The chance of each fault: for a call, a message or a delivery. */
export interface Rates {
  death: number;
  error: number;
  /** The call takes effect twice, as when an SDK repeats one whose reply was lost. */
  repeat: number;
  slow: number;
  stale: number;
  /** A step is told to stop fetching. */
  interrupt: number;
  /** A message is lost on its way, or dead-lettered after a delivery that failed. */
  loss: number;
  duplicate: number;
  reorder: number;
  /** A message that is being worked on is delivered to a second worker. */
  rival: number;
}

export interface Scenario {
  home: "cloud" | "laptop";
  /** Under `mild` faults, no batch suffers more than two deaths or rivals. */
  weather: "calm" | "mild" | "harsh";
  rates: Rates;
  /** A call at which deaths and delays are far likelier, since the windows between two calls are narrow. */
  weakSpot?: string;
  sites: Sites;
  spec: Spec;
  /** The hosts whose links are followed; undefined for all. */
  scope?: string[];
  /** The requests that the spec's rules begin with. */
  requests: string[];
  budget: Budget;
  lanes?: number;
  /** How many invocations the queue's mapping runs at once. */
  invocations?: number;
  /** What a fetched page costs, in a home that costs money. */
  pageCost?: number;
  user: { starters: number; retries: number; resumeAt?: number; cancelAt?: number; deleteAt?: number };
}

export const HOOKS = "simulated.ts";

const WEAK_SPOTS = ["pinPack", "record", "reopen", "claim", "raise", "settle", "settle", "send", "markSent", "put"];

function drawRates(dice: Dice, weather: Scenario["weather"]): Rates {
  // Each run leaves some kinds out, so that the others are not drowned.
  const rate = (harsh: number, share = 0.65): number =>
    weather !== "calm" && dice.chance(share) ? harsh * dice.next() * (weather === "mild" ? 0.3 : 1) : 0;
  return {
    death: rate(0.08, 0.85),
    error: rate(0.08),
    repeat: rate(0.1),
    slow: rate(0.08),
    stale: rate(1),
    interrupt: rate(0.2, 0.3),
    loss: rate(0.15, 0.4),
    duplicate: rate(0.5),
    reorder: rate(1),
    rival: rate(0.8, 0.45),
  };
}

function drawBudget(dice: Dice, home: Scenario["home"]): Budget {
  const budget = {
    batchSize: dice.pick([2, 3, 6, 50]),
    fetchMs: dice.pick([400, 2000, 10_000]),
    waitMs: dice.pick([300, 2000]),
    packBytes: dice.pick([700, 1e6, 1e6]),
    offers: dice.pick([2, 4, 8, 1000]),
    inlineBytes: dice.pick([200, 4000, 4000]),
  };
  if (home === "laptop") return budget;
  const own = { ...budget, window: 2 * budget.batchSize };
  const lane = {
    fanOut: dice.pick([2, 8]),
    urls: dice.pick([4, 12, 100]),
    requests: dice.pick([1, 4, 50]),
    patienceMs: dice.pick([100, 1000]),
  };
  return { ...own, lanes: { ...own, ...lane } };
}

export function drawScenario(dice: Dice): Scenario {
  const home = dice.chance(0.6) ? "cloud" : "laptop";
  const weather = dice.pick(["calm", "mild", "mild", "harsh", "harsh", "harsh"] as const);
  const tangled = dice.chance(0.15);
  const sites = drawSites(dice, { killers: weather !== "calm", tangled });
  const seeds = [...new Set([sites.hosts[0], ...dice.some(0, 2, () => dice.pick(sites.hosts))])] as string[];
  const frontDoor = seeds.length === 1 && dice.chance(0.2);
  if (frontDoor) sites.pages.set("http://old.test/", { kind: "redirect", to: `http://${seeds[0]}/p0`, ms: 20 });
  const api = dice.chance(0.25) ? drawApi(dice, sites) : { rules: [], requests: [] };
  const spec: Spec = {
    id: "sim",
    seeds: [...(frontDoor ? ["http://old.test/"] : seeds.map((host) => `http://${host}/p0`)), ...api.rules],
    depth: dice.pick([1, 2, 3, 3, 4, 4, 5, 8]),
    maxPages: dice.chance(0.25) ? dice.int(1, 20) : 10_000,
    scope: dice.pick(["host", "any"]),
    external: dice.pick(["ignore", "check"]),
    images: dice.chance(0.4),
    sitemaps: dice.chance(0.15),
    robots: dice.chance(0.5),
    concurrency: dice.pick([1, 2, 3, 8]),
    delay: dice.pick<Spec["delay"]>([0, 0, 0, 0.2, [0.1, 0.6], 3]),
    timeout: dice.pick([2, 10]),
    retries: dice.int(0, 2),
    maxBodyBytes: 2 ** 20,
    deadline: home === "cloud" && dice.chance(0.05) ? dice.int(1, 60) : 604_800,
    ...(tangled && { scope: "host", external: "check", images: true, depth: 6 }),
    ...(dice.chance(0.1) && { since: "before" }),
    ...(home === "cloud" && dice.chance(0.12) && { maxCost: dice.pick([5e-5, 0.001, 0.01]) }),
    ...(dice.chance(0.1) && { exclude: ["**/p3"] }),
    ...(dice.chance(0.15) && { extract: [{ each: "li", fields: { token: "@id" } }] }),
    ...(dice.chance(0.15) && { hooks: HOOKS }),
  };
  const sometime = (chance: number): number | undefined =>
    dice.chance(chance) ? dice.int(0, dice.pick([1000, 5000, 60_000])) : undefined;
  return {
    home,
    weather,
    rates: drawRates(dice, weather),
    weakSpot: weather !== "calm" && dice.chance(0.5) ? dice.pick(WEAK_SPOTS) : undefined,
    sites,
    spec,
    scope: spec.scope === "host" ? seeds : undefined,
    requests: api.requests,
    budget: drawBudget(dice, home),
    ...(home === "cloud" && {
      lanes: dice.pick([undefined, 1, 1, 2, 3, 7]),
      pageCost: dice.pick([2e-6, 2e-3]),
      invocations: dice.pick([1, 2, 100, 100]),
    }),
    user: {
      starters: dice.chance(0.15) ? 2 : 1,
      retries: dice.pick([0, 0, 0, 1, 1, 2]),
      resumeAt: weather === "calm" ? undefined : sometime(0.15),
      cancelAt: sometime(0.07),
      deleteAt: sometime(0.07),
    },
  };
}
