// A fault in one pack, page or task costs only itself, and is told.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync, truncateSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { retryCrawl } from "../../shared/crawl/control/commands.ts";
import { startCrawl } from "../../shared/crawl/control/start.ts";
import { openResults } from "../../shared/crawl/read/results.ts";
import { statusOf } from "../../shared/crawl/read/status.ts";
import { DEATHS_TO_ABANDON } from "../../shared/crawl/step/guards.ts";
import { MAX_PACKED_BODY_BYTES } from "../../shared/crawl/stored/pack.ts";
import { adaptFetcher } from "../../shared/library/fetcher.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { runSteps } from "../stored/crawls.ts";
import { parseLines, scratchCli } from "../support/cli.ts";
import { crawlSite, readBack, scratchHome } from "../support/local.ts";
import { html, serveSite } from "../support/site.ts";

const CHAIN = { "/": html("root", "/a"), "/a": html("a", "/b"), "/b": html("b", "/busy"), "/busy": { status: 500 } };
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);

test("every export gives what can be read, names the damaged pack and exits with 1, and retry still ends", async (t) => {
  const site = await serveSite(t, CHAIN);
  const cli = scratchCli(t);
  await cli.ok("crawl", site.origin, "--retries", 0);
  const packs = readdirSync(cli.dir, { recursive: true }).filter((name) => name.endsWith(".warc.gz"));
  const holding = (title) =>
    packs.find((name) => gunzipSync(readFileSync(path.join(cli.dir, name))).includes(`<title>${title}<`));
  const [cut, missing] = [holding("a"), holding("b")];
  truncateSync(path.join(cli.dir, cut), 200);
  rmSync(path.join(cli.dir, missing));

  const exports = [["pages"], ["links"], ["markdown"], ["warc", "--to", "a.warc.gz"]];
  const runs = await Promise.all(exports.map((args) => cli.run("export", ...args)));
  for (const { code, stderr } of runs) {
    assert.equal(code, 1, stderr);
    for (const pack of [cut, missing]) assert.ok(stderr.includes(path.basename(pack)), stderr);
  }
  assert.deepEqual(
    parseLines(runs[0].stdout).map(({ url }) => url.slice(site.origin.length)),
    ["/", "/busy"],
  );
  assert.ok(readdirSync(cli.dir).includes("a.warc.gz"));
  assert.equal((await cli.run("retry")).code, 1);
  const status = await cli.status();
  assert.deepEqual([status.state, codesOf(status)[0], site.hits("/busy")], ["finished", "damaged-pack", 2]);
});

test("a reader that has not asked to pass over damage is stopped by it", async (t) => {
  const { home, crawl, results } = await crawlSite(t, await serveSite(t, { "/": html("root") }));
  await home.blobs.remove([(await results.pages().next()).value.body.pack]);
  await assert.rejects((await openResults(home, crawl)).pages().next(), { name: "StoreError", message: /is missing/ });
});

test("a pack that is lost between its pin and its settle is fetched again", async (t) => {
  const home = await scratchHome(t);
  const crawl = await startCrawl(home, await parseSpec({ seeds: ["https://a.test/"], robots: false }));
  const fetcher = adaptFetcher(({ url }) => ({ body: url.endsWith("/") ? html("root", "/a") : html("a") }));
  const dying = (run) => ({
    ...home.store(run),
    async settle(batch, settlement) {
      if (settlement.log.records === 0) return home.store(run).settle(batch, settlement);
      await home.blobs.remove([settlement.log.pack.key]);
      throw new Error("power cut");
    },
  });
  await assert.rejects(runSteps({ ...home, store: dying }, crawl, fetcher), /power cut/);
  await runSteps(home, crawl, fetcher);
  const { status, records } = await readBack(home, crawl);
  assert.deepEqual([status.state, status.counts.ok, records.map(({ title }) => title)], ["finished", 2, ["root", "a"]]);
});

test("a task with no row that keeps killing its worker is given up, named, and taken up by retry", async (t) => {
  const site = await serveSite(t, { "/": html("root") });
  const home = await scratchHome(t);
  const crawl = await startCrawl(home, await parseSpec({ seeds: [site.origin] }));
  for (let death = 0; death < DEATHS_TO_ABANDON; death++) await home.store(crawl.run).begin("root", `dead${death}`, []);
  await home.drive(crawl, {});
  const first = await statusOf(home, crawl);
  assert.deepEqual([first.state, first.counts.total, codesOf(first)], ["finished", 0, ["abandoned"]]);
  await retryCrawl(home, crawl);
  await home.drive(crawl, {});
  const second = await statusOf(home, crawl);
  assert.deepEqual([second.counts.ok, codesOf(second)], [1, []]);
});

test("an error page that is cut says so, in its record and in its pack", async (t) => {
  const site = await serveSite(t, { "/": { status: 404, body: "x".repeat(MAX_PACKED_BODY_BYTES + 1) } });
  const { home, results, pages } = await crawlSite(t, site);
  const { pack } = (await results.find(site.origin)).body;
  assert.match(pages["/"].warning, /only the first 3145728 bytes/);
  assert.ok(gunzipSync(await home.blobs.get(pack)).includes("WARC-Truncated: length\r\n"));
});
