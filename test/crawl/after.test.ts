import assert from "node:assert/strict";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { groupLog } from "../../shared/crawl/after/groups.ts";
import { forget, giveUp, nextRound, Overtaken, runJob, runShare, stateOf } from "../../shared/crawl/after/run.ts";
import { retryCrawl } from "../../shared/crawl/control/commands.ts";
import { finish } from "../../shared/crawl/control/finish.ts";
import { ensureJob, jobRunOf } from "../../shared/crawl/control/jobs.ts";
import { startCrawl } from "../../shared/crawl/control/start.ts";
import { motionOf } from "../../shared/crawl/read/motion.ts";
import { motionLines } from "../../shared/crawl/read/motion-words.ts";
import { counterOf, shownStatus } from "../../shared/crawl/read/status.ts";
import { blobKeys } from "../../shared/crawl/stored/keys.ts";
import { tableFolder, tablesJob } from "../../shared/export/athena.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { collect, exported } from "../export/fixtures.ts";
import { crawlSite } from "../support/local.ts";
import { html, serveSite } from "../support/site.ts";

test("the work after a crawl's finish", async (t) => {
  const routes = {
    "/": html("root", "/a", "/b", "/lost"),
    "/a": html("a", "/b", "/c"),
    "/b": html("绿", "/"),
    "/c": html("c"),
  };
  const spec = { extract: [{ fields: { title: "title" } }] };
  const { home, crawl, results } = await crawlSite(t, await serveSite(t, routes), spec);
  const job = { ...tablesJob, groupSize: { pages: 1, bytes: 1 } };
  const run = { ports: home, crawl, pass: 0, name: "tables", job };
  const keysOf = async (table) => (await collect(home.blobs.list(tableFolder(crawl.run, table)))).sort();
  async function assertEqualToExports() {
    for (const table of ["pages", "items"]) {
      const parts = await Promise.all((await keysOf(table)).map((key) => home.blobs.get(key)));
      assert.equal(String(gunzipSync(Buffer.concat(parts))), (await exported(results, table)).text);
    }
  }

  await t.test("gives the same whole when each share and each round comes twice, in any order", async () => {
    assert.deepEqual(await stateOf(run), { state: "absent" });
    for (let round = await nextRound(run, 2); round; round = await nextRound(run, 2, round)) {
      for (let share = round.to - 1; share >= round.from; share--)
        await Promise.all([runShare(run, round.stage, share), runShare(run, round.stage, share)]);
      await nextRound(run, 2, round);
    }
    assert.ok((await keysOf("pages")).length >= 3);
    assert.deepEqual(await stateOf(run), { state: "done" });
    await assertEqualToExports();
  });

  await t.test("goes on where it failed, and asks for a stage's shares after the stage before", async () => {
    const calls = [];
    const second = {
      shares: () => calls.length,
      async run(_, share) {
        if (calls.push(`b${share}`) === 4) throw new Error("no room");
      },
    };
    const stages = [{ shares: () => 2, run: async (_, share) => calls.push(`a${share}`) }, second];
    const other = { ...run, name: "other", job: { ...job, doing: "counting", folder: () => "other/", stages } };
    await runJob(other).catch((error) => giveUp(other, error));
    assert.deepEqual(await stateOf(other), { state: "failed", error: "no room" });
    assert.equal((await results.status()).warnings.at(-1).message, "After the crawl, counting failed: no room");
    const isWarnedOf = ({ warnings }) => warnings.some(({ code }) => code === "other-failed");
    // As a `resume` does, or the execution that continues another.
    assert.ok(isWarnedOf(await finish(home, crawl.run, 0)));
    assert.deepEqual(await ensureJob(home, other), { state: "done" });
    assert.deepEqual(calls, ["a0", "a1", "b0", "b1", "b1"]);
    assert.ok(!isWarnedOf(await results.status()));
  });

  await t.test("repeats a round during which the job was forgotten", async () => {
    await forget(run);
    const round = await nextRound(run, 2);
    await forget(run);
    assert.deepEqual(await nextRound(run, 2, round), round);
  });

  await t.test("is started again for one who waits, if the first start came to nothing", async () => {
    let [starts, polls] = [0, 0];
    const clock = { ...home.clock, sleep: async () => assert.ok(++polls < 100, "it would wait for ever") };
    const startJob = async () => ++starts === 2 && runJob(run);
    const remote = { ...home, whileAlone: undefined, clock, startJob };
    assert.deepEqual([await ensureJob(remote, run), starts], [{ state: "done" }, 2]);
  });

  await t.test("keeps no object of another version", async () => {
    await ensureJob(home, { ...run, job: { ...tablesJob, version: 2 } });
    assert.equal((await keysOf("pages")).length, 1);
    await assertEqualToExports();
  });

  await t.test("is not harmed by the worker of a pass that a retry has overtaken", async () => {
    const late = { ...run, job: { ...job, version: 3 } };
    await nextRound(late, 1);
    await retryCrawl(home, crawl);
    await home.drive(crawl, {});
    await runJob({ ...run, pass: 1 });
    await assert.rejects(runShare(late, 0, 0), Overtaken);
    await assert.rejects(runJob({ ...run, job: { ...job, version: 4 } }), Overtaken);
    await assertEqualToExports();
  });
});

test("a crawl that waits for a job says so, and still ends if the job meets damage", async (t) => {
  const site = await serveSite(t, { "/": html("root") });
  const { home, crawl: baseline } = await crawlSite(t, site);
  const crawl = await startCrawl(
    home,
    await parseSpec({ seeds: [`${site.origin}/`], since: baseline.id, index: true }),
  );
  const stop = new AbortController();
  const put = home.blobs.put.bind(home.blobs);
  t.mock.method(home.blobs, "put", (key, ...rest) => {
    if (key.startsWith(blobKeys.derived(crawl.run, "jobs"))) stop.abort();
    return put(key, ...rest);
  });
  await home.drive(crawl, { signal: stop.signal });
  const waiting = await counterOf(home, crawl);
  const status = { ...shownStatus(crawl, waiting), ...(await motionOf(home, crawl, waiting)) };
  assert.match(motionLines(status, String)[0], /work after the finish/);

  await forget(await jobRunOf(home, crawl, "changes"));
  await home.blobs.put(blobKeys.spec(baseline.run), Buffer.from("{"), "application/json");
  await home.drive(crawl, {});
  const { state, warnings } = shownStatus(crawl, await counterOf(home, crawl));
  assert.deepEqual([state, warnings.map(({ code }) => code)], ["finished", ["changes-failed"]]);
});

test("bodies that lie outside their packs count towards a group's size", async (t) => {
  const large = html("large", "/a") + " ".repeat(2 ** 22);
  const { home, crawl } = await crawlSite(t, await serveSite(t, { "/": large, "/a": html("a") }), {});
  assert.equal((await groupLog(home.store(crawl.run), { pages: 100, bytes: 2 ** 21 })).length, 2);
});
