import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createRunner } from "../../cli/server/runner.ts";
import { statusOf } from "../../shared/crawl/read/status.ts";
import { scratchCli } from "../support/cli.ts";
import { crawlSite } from "../support/local.ts";
import { html, serveSite, waitFor } from "../support/site.ts";

const busy =
  (times, seconds) =>
  ({ nth }) =>
    nth <= times ? { status: 429, headers: { "retry-after": seconds } } : "thanks";
const calls = (site) => site.log.filter(({ url }) => url === "/hook");

describe("a local webhook", { concurrency: true }, () => {
  test("waits out a short Retry-After", async (t) => {
    const site = await serveSite(t, { "/": html("root"), "/hook": busy(1, "2") });
    const { status } = await crawlSite(t, site, { webhook: `${site.origin}/hook` });
    const [first, second] = calls(site);
    assert.deepEqual([status.warnings, second.at - first.at > 1900], [[], true]);
  });

  test("keeps its address, which may be a chat's password, out of the spec that readers get", async (t) => {
    const site = await serveSite(t, { "/": html("root"), "/hook/T0KEN": "thanks" });
    const { results } = await crawlSite(t, site, { webhook: `${site.origin}/hook/T0KEN` });
    assert.deepEqual([results.spec.webhook, site.hits("/hook/T0KEN")], [`${site.origin}/[secret]`, 1]);
  });

  test("that cannot be sent soon is said to be unsent, and resume sends it", async (t) => {
    const site = await serveSite(t, { "/": html("root"), "/hook": busy(1, "120") });
    const cli = scratchCli(t);
    const { stderr } = await cli.ok("crawl", site.origin, "--id", "shop", "--webhook", `${site.origin}/hook`);
    assert.match(stderr, /unsent.*status 429.*In 120 s.*orbweaver resume shop/s);
    assert.doesNotMatch((await cli.ok("resume", "shop")).stderr, /unsent/);
    const { state, warnings } = JSON.parse(calls(site)[1].body);
    assert.deepEqual([state, warnings, site.hits("/hook"), site.hits("/")], ["finished", [], 2, 1]);
  });

  test("is sent by serve, which keeps trying at the times asked for", async (t) => {
    const site = await serveSite(t, { "/": html("root"), "/hook": busy(2, "600") });
    const { home, crawl, status } = await crawlSite(t, site, { webhook: `${site.origin}/hook` });
    assert.deepEqual(
      status.warnings.map(({ code }) => code),
      ["webhook-unsent"],
    );
    const [stop, waits] = [new AbortController(), []];
    const clock = { ...home.clock, sleep: async (ms) => void waits.push(ms) };
    const runner = createRunner({ ...home, clock }, stop.signal, () => {});
    await runner.take(crawl);
    await waitFor(async () => (await home.store(crawl.run).counter()).announced);
    stop.abort();
    await runner.stopped();
    assert.deepEqual([waits, site.hits("/hook"), (await statusOf(home, crawl)).warnings], [[600_000], 3, []]);
  });
});
