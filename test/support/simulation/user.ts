// What a user does with the crawl. Each command may die at any call, and is then typed again.

import assert from "node:assert/strict";
import type { Crawl } from "../../../shared/crawl/stored/model.ts";
import type { Home } from "../../../shared/crawl/stored/ports.ts";
import { LATE_MS, type Process } from "./process.ts";
import { HOOKS } from "./scenario.ts";
import type { Runner, World } from "./world.ts";

function homeOf(world: World, runner: Runner, process: Process): Home {
  return {
    ...process.ports,
    kind: world.scenario.home === "cloud" ? "aws" : "local",
    hooks: [HOOKS],
    lanes: world.scenario.lanes,
    watch: (crawl, pass) => process.call("watch", async () => runner.watch(crawl, pass)),
    async quiesce() {
      for (const busy = runner.busy(); busy(); ) await process.sleep(500);
      await process.sleep(LATE_MS + 1);
    },
    locate: () => "in memory",
    close: async () => {},
  };
}

/** Resolves when the user has nothing more to do. */
export async function use(world: World, runner: Runner): Promise<void> {
  const { engine, clock, memory, dice } = world;
  const { spec, user } = world.scenario;
  const command = <T>(name: string, job: (home: Home) => Promise<T>): Promise<T> =>
    world.persist(name, runner.queue, (process) => job(homeOf(world, runner, process)));

  const starts = Array.from({ length: user.starters }, () =>
    command("start", (home) => engine.startCrawl(home, spec, { hooks: [HOOKS] })),
  );
  const crawls = await Promise.all(starts);
  const crawl = crawls[0] as Crawl;
  for (const other of crawls) assert.deepEqual(other, crawl, "two starts of one id made two crawls");
  const data = memory.data(crawl.run);

  const later = async (ms: number | undefined, name: string, job: (home: Home) => Promise<void>): Promise<void> => {
    if (ms === undefined) return;
    await clock.sleep(ms);
    world.note(name);
    await command(name, job);
  };
  const retries = async (): Promise<void> => {
    for (let pass = 0; pass < user.retries; pass++) {
      for (let ms = 1000; data.counter?.state === "running"; ms *= 1.3) await clock.sleep(ms);
      if (data.counter?.state !== "finished" || world.deleting) return;
      world.web.healed ||= dice.chance(0.8);
      await later(0, "retry", async (home) => {
        // It is refused if the crawl has been cancelled meanwhile.
        if (data.counter?.state === "finished" || data.counter?.state === "running")
          await engine.retryCrawl(home, crawl);
      });
    }
  };
  await Promise.all([
    later(user.resumeAt, "resume", (home) => engine.resumeCrawl(home, crawl)),
    later(user.cancelAt, "cancel", (home) => engine.cancelCrawl(home, crawl)),
    user.deleteAt === undefined && retries(),
  ]);
  await later(user.deleteAt, "delete", (home) => {
    world.deleting = true;
    return engine.deleteCrawl(home, crawl);
  });
}
