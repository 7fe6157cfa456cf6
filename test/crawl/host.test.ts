// What a crawl does about a host over hours and days, on a clock that jumps.
import assert from "node:assert/strict";
import { test } from "node:test";
import { finish } from "../../shared/crawl/control/finish.ts";
import { startCrawl } from "../../shared/crawl/control/start.ts";
import { sweepAll } from "../../shared/crawl/control/sweep.ts";
import { step } from "../../shared/crawl/step/step.ts";
import { createWorker } from "../../shared/crawl/step/worker.ts";
import { LOCAL_BUDGET } from "../../shared/homes/local/runner.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { readBack, scratchHome } from "../support/local.ts";
import { html } from "../support/site.ts";

const ORIGIN = "https://a.test";
const HOUR = 3_600_000;
const TIMEOUT = { reason: "timeout", detail: "no answer", transient: true };
const answer = (body, status = 200) => ({ status, headers: [["content-type", "text/html"]], body: Buffer.from(body) });

/** `reply` gets a path and the clock, which it may move on. */
async function crawlOverTime(t, spec, reply) {
  const home = await scratchHome(t);
  const clock = {
    time: Date.now(),
    now: () => clock.time,
    // A wait at the gate passes at once. The step's own timers never fire.
    sleep: (ms, signal) =>
      ms === 1e9 || ms === 1500
        ? new Promise((resolve) => signal.addEventListener("abort", resolve))
        : Promise.resolve(void Object.assign(clock, { time: clock.time + ms })),
  };
  const [asked, waiting, began] = [[], [], clock.time];
  const ports = { ...home, clock, queue: { send: async (sent) => void waiting.push(...sent) } };
  async function fetcher({ url }) {
    asked.push(url.slice(ORIGIN.length));
    return reply(asked.at(-1), clock, asked);
  }
  const crawl = await startCrawl(home, await parseSpec({ seeds: [`${ORIGIN}/`], ...spec }));
  const worker = createWorker({ ports, fetcher, privateAddresses: "none", budget: { ...LOCAL_BUDGET, fetchMs: 1e9 } });
  await sweepAll(ports, crawl.run, 0);
  while (waiting.length) {
    const { deferUntil } = await step(worker, waiting[0]);
    if (deferUntil) clock.time = deferUntil;
    else waiting.shift();
  }
  await finish(ports, crawl.run, 0);
  return { ...(await readBack(home, crawl, ORIGIN)), asked, tookMs: clock.time - began };
}

/** Each page takes 13 hours, and leads to the next and to one that the first rules forbid. */
const slowChain = (laterRules) => (path, clock, asked) => {
  if (path === "/robots.txt") return asked.length === 1 ? answer("User-agent: *\nDisallow: /old") : laterRules;
  if (!/^\/\d*$/.test(path)) return answer("leaf");
  clock.time += 13 * HOUR;
  const n = Number(path.slice(1));
  return answer(n < 2 ? html("page", `/${n + 1}`) : html("last", "/old", "/new"));
};

test("robots.txt is read again after a day", async (t) => {
  const { asked } = await crawlOverTime(t, {}, slowChain(answer("User-agent: *\nDisallow: /new")));
  assert.deepEqual(asked, ["/robots.txt", "/", "/1", "/robots.txt", "/2", "/old"]);
});

test("the old rules hold while robots.txt cannot be read again", async (t) => {
  for (const failure of [answer("", 503), TIMEOUT]) {
    const { pages } = await crawlOverTime(t, {}, slowChain(failure));
    assert.deepEqual([pages["/old"].reason, pages["/new"].outcome], ["robots", "ok"]);
  }
});

const PATHS = Array.from({ length: 250 }, (_, n) => `/${n}`);
const downFor = (requests) => (path, clock, asked) => {
  if (path === "/") return answer(html("root", ...PATHS));
  clock.time += 1000;
  return asked.length <= requests ? TIMEOUT : answer("leaf");
};

test("a host that has died costs a few timeouts, and its pages can be retried", async (t) => {
  const { asked, records, status } = await crawlOverTime(t, { robots: false }, downFor(Infinity));
  assert.ok(asked.length < 100, `${asked.length} requests`);
  assert.ok(records.filter(({ reason }) => reason === "host-down").length > 200);
  assert.deepEqual(
    [status.counts.failed, status.warnings.map(({ code }) => code)],
    [250, ["mostly-failed", "unfetched"]],
  );
});

test("an outage that passes costs no page", async (t) => {
  const { status } = await crawlOverTime(t, { robots: false }, downFor(32));
  assert.equal(status.counts.ok, 251);
});

test("pages that time out among pages that answer are no outage", async (t) => {
  const some = (path, ...rest) => (Number(path.slice(1)) % 2 ? downFor(Infinity) : downFor(0))(path, ...rest);
  const { status, records } = await crawlOverTime(t, { robots: false, retries: 0 }, some);
  assert.deepEqual([status.counts.ok, records.filter(({ reason }) => reason === "timeout").length], [126, 125]);
});

test("a host that refuses everything is slowed down for only so long", async (t) => {
  const refusing = (path) => (path === "/" ? answer(html("root", ...PATHS)) : answer("", 429));
  const { status, tookMs } = await crawlOverTime(t, { robots: false }, refusing);
  assert.equal(status.counts.httpError, 250);
  assert.ok(tookMs < 60_000, `${tookMs} ms on the test's own clock`);
});
