import assert from "node:assert/strict";
import { test } from "node:test";
import type { Crawl, Limit } from "../../../shared/crawl/stored/model.ts";
import {
  begun,
  counterOf,
  FIRST_COUNTER,
  newCrawl,
  ODD_TEXT,
  type Open,
  pack,
  reach,
  recorded,
  same,
  settle,
  settlement,
  T0,
  times,
} from "./fixtures.ts";

export function crawlTests(open: Open): void {
  test("a crawl and its counter are created together and come back as given", async (t) => {
    const storage = await open(t);
    const crawl = newCrawl({ label: ODD_TEXT });
    assert.equal(await storage.catalog.get(crawl.id), undefined);
    assert.equal(await storage.store(crawl.run).counter(), undefined);
    same(await storage.catalog.create(crawl, FIRST_COUNTER), crawl);
    same(await storage.catalog.get(crawl.id), crawl);
    assert.equal(await storage.catalog.get(crawl.id.toUpperCase()), undefined);
    same(await counterOf(storage.store(crawl.run)), FIRST_COUNTER);
  });

  test("creating a crawl again leaves its counter as it stands", async (t) => {
    const { catalog, crawl, it } = await begun(await open(t));
    await settle(it, settlement("root", { ok: 1 }));
    same(await catalog.create(crawl, FIRST_COUNTER), crawl);
    assert.equal((await counterOf(it)).ok, 1);
  });

  test("of rivals for one id, one wins and the others get no counter", async (t) => {
    const storage = await open(t);
    const rivals = times(5, () => newCrawl({ id: "contested" }));
    const answers = await Promise.all(rivals.map((crawl) => storage.catalog.create(crawl, FIRST_COUNTER)));
    const winner = await storage.catalog.get("contested");
    for (const answer of answers) same(answer, winner);
    for (const { run } of rivals) assert.equal(!!(await storage.store(run).counter()), run === winner?.run);
  });

  test("crawls are listed newest first, page by page, with ties broken by run", async (t) => {
    const { catalog } = await open(t);
    const ages = [T0 + 5, 999, T0 + 9, T0 + 5, T0 + 5, T0 + 100, T0 + 7];
    const mine = ages.map((createdAt) => newCrawl({ createdAt }));
    for (const crawl of mine) await catalog.create(crawl, FIRST_COUNTER);
    const expected = mine.toSorted((a, b) => b.createdAt - a.createdAt || (a.run < b.run ? 1 : -1));
    for (const limit of [1, 3, 1000]) {
      const all: Crawl[] = [];
      for (let more = true; more; ) {
        const last = all.at(-1);
        const page = await catalog.list(limit, last && { createdAt: last.createdAt, run: last.run });
        assert.ok(page.length <= limit);
        all.push(...page);
        more = page.length === limit;
      }
      same(
        all.filter((crawl) => mine.some(({ run }) => run === crawl.run)),
        expected,
      );
    }
  });

  test("a removed id can be used again, and a late removal spares its new owner", async (t) => {
    const { catalog, crawl, it } = await begun(await open(t));
    await it.purge();
    await catalog.remove(crawl);
    await catalog.remove(crawl);
    assert.equal(await catalog.get(crawl.id), undefined);
    const heir = newCrawl({ id: crawl.id });
    same(await catalog.create(heir, FIRST_COUNTER), heir);
    await catalog.remove(crawl);
    same(await catalog.get(crawl.id), heir);
    same(
      (await catalog.list(1000)).filter(({ id }) => id === crawl.id),
      [heir],
    );
  });

  test("a crawl finishes only in its own pass and with nothing pending", async (t) => {
    const { it } = await begun(await open(t));
    await it.end("finished", 0, T0 + 1);
    same(await counterOf(it), FIRST_COUNTER);
    await settle(it, settlement("root", { pending: -1 }));
    await it.end("finished", 1, T0 + 2);
    assert.equal((await counterOf(it)).state, "running");
    await it.end("finished", 0, T0 + 3);
    await it.end("finished", 0, T0 + 4);
    await it.end("cancelled", 0, T0 + 5);
    same(await counterOf(it), { ...FIRST_COUNTER, pending: 0, settles: 1, state: "finished", endedAt: T0 + 3 });
  });

  test("the limits given at the end replace the counter's, but only if the crawl ends by it", async (t) => {
    const storage = await open(t);
    for (const given of [undefined, [], ["depth"], ["depth", "maxCost"]] satisfies (Limit[] | undefined)[]) {
      const { it } = await begun(storage);
      await settle(it, settlement("root", { pending: -1 }, { limitedBy: ["maxPages"] }));
      await it.end("finished", 0, T0, given);
      await it.end("finished", 0, T0, ["maxCost"]);
      same((await counterOf(it)).limitedBy, given ?? ["maxPages"]);
    }
  });

  for (const state of ["cancelled", "failed"] as const) {
    test(`a crawl is ${state} with work pending, stays so, and still counts a late settle`, async (t) => {
      const { it } = await begun(await open(t));
      await it.end(state, 1, T0 + 1);
      same(await counterOf(it), FIRST_COUNTER);
      await it.end(state, 0, T0 + 2);
      await it.restart(0, T0 + 2);
      same(await settle(it, settlement("root", { pending: -1, ok: 2 })), { plan: "plan of root" });
      await it.end("finished", 0, T0 + 3);
      same(await counterOf(it), { ...FIRST_COUNTER, pending: 0, ok: 2, settles: 1, state, endedAt: T0 + 2 });
      // As after a failed login.
      await it.restart(0, T0 + 4);
      assert.equal((await counterOf(it)).state, state === "failed" ? "running" : state);
    });
  }

  test("a finished crawl restarts once, however often it is asked, and keeps its counts", async (t) => {
    const { it } = await begun(await open(t));
    await it.restart(0, T0 + 1);
    same(await counterOf(it), FIRST_COUNTER);
    await settle(it, settlement("root", { pending: -1, failed: 2, admitted: 2 }, { limitedBy: ["depth"] }));
    await it.end("finished", 0, T0 + 2);
    await it.markAnnounced(0);
    await it.restart(1, T0 + 3);
    assert.equal((await counterOf(it)).announced, true);
    await Promise.all(times(3, () => it.restart(0, T0 + 4)));
    await it.markAnnounced(0);
    await it.end("cancelled", 0, T0 + 5);
    const kept = { failed: 2, admitted: 2, settles: 1, limitedBy: ["depth"] };
    same(await counterOf(it), { ...FIRST_COUNTER, ...kept, pass: 1, startedAt: T0 + 4 });

    await settle(it, settlement("again", { pending: -1 }));
    await it.end("finished", 1, T0 + 6);
    await it.restart(0, T0 + 7);
    assert.equal((await counterOf(it)).state, "finished");
  });

  test("a host's state is replaced unless the stored one is later", async (t) => {
    const { it } = await begun(await open(t));
    const host = "[::1]:8080";
    assert.equal(await it.host(host), undefined);
    await it.putHost(host, "first", T0 + 5);
    await it.putHost(host, "late", T0 + 4);
    assert.equal(await it.host(host), "first");
    await it.putHost(host, "same moment", T0 + 5);
    assert.equal(await it.host(host), "same moment");
    await Promise.all([9, 7, 12, 8].map((at) => it.putHost(host, `at ${at}`, T0 + at)));
    assert.equal(await it.host(host), "at 12");
    assert.equal(await it.host("[::1]"), undefined);
    for (const name of ["?1", "?2", "@"]) await it.putHost(name, `of ${name}`, T0);
    assert.deepEqual((await it.hosts("?")).sort(), ["of ?1", "of ?2"]);
  });

  test("a host's state may be long, and so may its name", async (t) => {
    const { it } = await begun(await open(t));
    const name = "a".repeat(3000);
    await it.putHost(`${name}.test`, ODD_TEXT.repeat(500), T0);
    await it.putHost(`${name}.example`, "other", T0);
    assert.equal(await it.host(`${name}.test`), ODD_TEXT.repeat(500));
  });

  test("a purge removes every item of its run and none of another", async (t) => {
    const storage = await open(t);
    const doomed = await begun(storage, { run: "purged" });
    const spared = await begun(storage, { run: "purged0" });
    const keys = times(60, (i) => `http://h${i % 7}.test/${i}${i % 20 ? "" : "x".repeat(3000)}`);
    for (const { it } of [doomed, spared]) {
      await it.begin("root", "a", []);
      await it.claim(
        keys.map((key) => ({ key, reach: reach(1) })),
        "root",
      );
      await settle(it, settlement("root"));
      await it.absorb(["absorbed"], "root");
      await it.putHost("h1.test", "state", T0);
    }
    await doomed.it.purge();
    await doomed.it.purge();
    const census = async ({ it }: typeof doomed): Promise<number[]> =>
      [
        [await it.counter()],
        await it.rows(keys, "strong"),
        await it.rowsOf("http://h1.test/1"),
        await it.batches(["root", "absorbed"]),
        [await it.host("h1.test")],
        await it.log(10),
      ].map((found) => found.filter(Boolean).length);
    assert.deepEqual(await census(doomed), [0, 0, 0, 0, 0, 0]);
    assert.deepEqual(await census(spared), [1, 60, 1, 2, 1, 1]);
  });

  test("no late write brings back a purged counter, batch or row", async (t) => {
    const { catalog, crawl, it } = await begun(await open(t));
    const key = "http://a.test/";
    await it.begin("root", "a", []);
    await it.claim([{ key, reach: reach(1) }], "root");
    await it.purge();

    await it.end("cancelled", 0, T0);
    await it.restart(0, T0);
    await it.markAnnounced(0);
    await it.release("root", "a");
    await it.markSent("root");
    assert.equal(await it.pinPack("root", pack("late")), undefined);
    assert.equal(await it.settle("root", settlement("root", { ok: 1 })), "gone");
    same(await it.raise([{ key, reach: reach(2) }], "root"), [undefined]);
    same(await it.record([{ key, round: 0, record: recorded("root", key) }]), [undefined]);
    same(await it.reopen([{ key, round: 0 }], "root"), [false]);
    same([await it.batches(["root"]), await it.rows([key], "strong")], [[undefined], [undefined]]);

    assert.equal(await settle(it, settlement("fresh", { admitted: 1 })), "gone");
    await catalog.create(crawl, FIRST_COUNTER);
    same([await it.counter(), await it.log(10)], [undefined, []]);
  });
}
