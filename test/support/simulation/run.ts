import { EPOCH } from "./clock.ts";
import { Cloud } from "./cloud.ts";
import type { Engine } from "./engine.ts";
import { Laptop } from "./laptop.ts";
import { Oracle } from "./oracle.ts";
import { use } from "./user.ts";
import { type Options, World } from "./world.ts";

/** Far more than a run needs, and less than the default deadline, which would hide a hang. */
const MAX_MS = 24 * 3_600_000;
const MAX_EVENTS = 200_000;
const MAX_DEATHS = 400;

export interface Verdict {
  /** The first broken promise. */
  fault?: Error;
  /** How often each kind of thing happened. */
  seen: Record<string, number>;
}

/** Crawls the same web once before, in calm weather, and gives this world what that crawl stored. */
async function crawlBefore(world: World, seed: number, { stage }: Options): Promise<void> {
  const before = new World(world.engine, seed, { stage });
  const { scenario, dice, clock, memory, web } = before;
  // Far ahead of any draw that the second start makes, or the two runs could get the same name.
  for (let draws = 0; draws < 10_000; draws++) dice.next();
  for (const kind of Object.keys(scenario.rates)) Object.assign(scenario.rates, { [kind]: 0 });
  Object.assign(scenario, { weakSpot: undefined, user: { starters: 1, retries: 0 } });
  Object.assign(scenario.spec, { id: scenario.spec.since, since: undefined });
  void use(before, new Cloud(before));
  await clock.run(() => before.fault !== undefined);
  world.fault = before.fault;
  for (const [id, crawl] of memory.crawls) world.memory.crawls.set(id, crawl);
  for (const [run, data] of memory.runs) world.memory.runs.set(run, data);
  for (const [key, data] of memory.objects) world.memory.objects.set(key, data);
  for (const [hash, served] of web.served) world.web.served.set(hash, served);
}

/** One crawl, from its start until nothing more can happen. The seed decides everything. */
export async function simulate(engine: Engine, seed: number, options: Options = {}): Promise<Verdict> {
  const { trace, tamper } = options;
  const world = new World(engine, seed, options);
  tamper?.(world);
  const { clock, scenario } = world;
  const { sites, ...settings } = scenario;
  trace?.(
    JSON.stringify({
      ...settings,
      pages: [...sites.pages],
      robots: [...sites.robots],
      limits: [...(sites.limits ?? [])],
      dead: sites.dead,
    }),
  );
  world.note(`${scenario.weather} weather`);
  world.note(scenario.home);
  const fail = (error: unknown): void => {
    world.fault ??= error;
  };
  let oracle: Oracle | undefined;
  let events = 0;
  process.on("unhandledRejection", fail);
  try {
    if (scenario.spec.since) await crawlBefore(world, seed, options);
    const runner = scenario.home === "cloud" ? new Cloud(world) : new Laptop(world);
    use(world, runner).catch(fail);
    await clock.run(() => {
      const crawl = oracle ? undefined : world.memory.crawls.get(scenario.spec.id as string);
      if (crawl) oracle = new Oracle(world, crawl);
      oracle?.observe();
      const endless = ++events > MAX_EVENTS || (world.seen.death ?? 0) > MAX_DEATHS || clock.now() - EPOCH > MAX_MS;
      if (endless) throw new Error("the crawl never ends");
      return world.fault !== undefined;
    });
    if (!oracle) throw new Error("the crawl never starts");
    if (!world.fault) await oracle.conclude();
  } catch (error) {
    fail(error);
  }
  process.off("unhandledRejection", fail);
  Object.assign(world.seen, { events, requests: world.web.hits.length });
  return { fault: world.fault as Error | undefined, seen: world.seen };
}
