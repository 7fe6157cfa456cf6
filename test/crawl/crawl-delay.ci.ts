import assert from "node:assert/strict";
import { test } from "node:test";
import { startCrawl } from "../../shared/crawl/control/start.ts";
import { rootMessage } from "../../shared/crawl/rules/plan.ts";
import { step } from "../../shared/crawl/step/step.ts";
import { createWorker } from "../../shared/crawl/step/worker.ts";
import { LOCAL_BUDGET } from "../../shared/homes/local/runner.ts";
import { adaptFetcher } from "../../shared/library/fetcher.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { readBack, scratchHome } from "../support/local.ts";
import { html } from "../support/site.ts";

/** Gives the second at which each page was asked for, by a clock that skips the waits between steps. */
async function crawlWith(t, delay) {
  const home = await scratchHome(t);
  const crawl = await startCrawl(home, await parseSpec({ seeds: ["https://a.test/"] }));
  const [start, asked, waiting] = [Date.now(), [], [rootMessage(crawl.run, 0)]];
  let skipped = 0;
  const clock = { ...home.clock, now: () => Date.now() + skipped };
  const fetcher = adaptFetcher(({ url }) => {
    if (url.endsWith("robots.txt")) return `User-agent: *\nCrawl-delay: ${delay}`;
    asked.push((clock.now() - start) / 1000);
    return html("page", "/a", "/b");
  });
  const ports = { ...home, clock, queue: { send: async (sent) => void waiting.push(...sent) } };
  const worker = createWorker({ ports, fetcher, privateAddresses: "named", budget: LOCAL_BUDGET });
  while (waiting.length) {
    const message = waiting.shift();
    const outcome = await step(worker, message);
    if (!("deferUntil" in outcome)) continue;
    waiting.unshift(message);
    skipped = Math.max(skipped, outcome.deferUntil - Date.now());
  }
  return { asked, ...(await readBack(home, crawl, "https://a.test")) };
}

test("a Crawl-delay of minutes is kept in full", async (t) => {
  const { asked } = await crawlWith(t, 300);
  assert.deepEqual([asked.length, asked[1] - asked[0] >= 299.9, asked[2] - asked[1] >= 299.9], [3, true, true]);
});

test("with a Crawl-delay of over an hour, only the seed is asked for, and the records say why", async (t) => {
  const { asked, pages } = await crawlWith(t, 86_400);
  assert.deepEqual([asked.length, pages["/a"].detail], [1, "robots.txt asks for 86400 s between requests"]);
});
