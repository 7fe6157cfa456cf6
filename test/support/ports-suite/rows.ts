import assert from "node:assert/strict";
import { test } from "node:test";
import { rowKey } from "../../../shared/crawl/stored/keys.ts";
import type { Recorded } from "../../../shared/crawl/stored/model.ts";
import { begun, ODD_TEXT, type Open, reach, recorded, same, times } from "./fixtures.ts";

const key = "http://a.test/page";
const long = `http://a.test/${"x".repeat(8000)}`;
const ODD_URLS = [
  key,
  `${key}/`,
  `${key}!`,
  `${key}?`,
  `${key}%20`,
  "https://a.test/page",
  "http://a.test/PAGE",
  "http://a.test:8080/page",
  "http://user:pw@a.test/page",
  "http://[::1]:81/page",
  "http://a.test/pag_",
  "http://a.test/p%",
  "http://a.test/p*?q='\"\\|[]{}$;--",
  "http://a.test/日本語/🕸",
  `http://a.test/${"語".repeat(700)}`,
  `http://${"h".repeat(3000)}.test/`,
  ...[970, 990, 1005, 1024].map((length) => `http://a.test/${"x".repeat(length)}`),
  long,
  `${long}a`,
  `${long}b`,
];

export function rowTests(open: Open): void {
  test("the first claim makes the row, and later ones are told of it", async (t) => {
    const { it } = await begun(await open(t));
    const first = reach(5, { parent: "http://a.test/", moved: ["a.test", "b.test"], depth: 0, hops: 0 });
    const row = { key, reach: first, claimedBy: "one", round: 0 };
    same(await it.rows([key], "strong"), [undefined]);
    same(await it.claim([{ key, reach: first }], "one"), [row]);
    same(await it.claim([{ key, reach: first }], "one"), [row]);
    same(await it.claim([{ key, reach: reach(9) }], "two"), [row]);
    same(await it.rows([key], "strong"), [row]);
  });

  test("of claims that race, one wins each row and all are told which", async (t) => {
    const { it } = await begun(await open(t));
    const keys = times(8, (i) => `${key}${i}`);
    const offers = keys.map((key) => ({ key, reach: reach(1) }));
    const answers = await Promise.all(times(4, (i) => it.claim(offers, `b${i}`)));
    for (const answer of answers) same(answer, await it.rows(keys, "strong"));
  });

  test("a raise replaces the whole reach, and only by a higher rank", async (t) => {
    const { it } = await begun(await open(t));
    const low = reach(2 ** 40, { parent: "http://a.test/low", moved: ["a", "b"] });
    const high = reach(2 ** 40 + 1, { role: "seed", hops: 0 });
    const [row] = await it.claim([{ key, reach: low }], "one");
    same(await it.raise([{ key, reach: reach(9) }], "lower"), [row]);
    same(await it.raise([{ key, reach: reach(low.rank) }], "equal"), [row]);
    const raised = { ...row, reach: high, raisedBy: "two" };
    for (const by of ["two", "two", "three"]) same(await it.raise([{ key, reach: high }], by), [raised]);
    same(await it.raise([{ key: `${key}2`, reach: high }], "two"), [undefined]);
    same(await it.rows([key, `${key}2`], "strong"), [raised, undefined]);
  });

  test("claims, where a home has it, follows each claim and raise of its own run", async (t) => {
    const storage = await open(t);
    const [{ it }, { it: other }] = [await begun(storage), await begun(storage)];
    if (!it.claims) return t.skip("this home has none");
    await it.claim(
      ODD_URLS.map((key, i) => ({ key, reach: reach(i) })),
      "one",
    );
    same(
      await it.claims(ODD_URLS),
      ODD_URLS.map((_, rank) => ({ rank, claimedBy: "one" })),
    );
    await it.claim([{ key, reach: reach(9) }], "loser");
    await it.raise([{ key, reach: reach(2 ** 40) }], "two");
    await it.raise([{ key, reach: reach(7) }], "lower");
    const raised = { rank: 2 ** 40, claimedBy: "one", raisedBy: "two" };
    same(await it.claims([key, `${key}2`, key]), [raised, undefined, raised]);
    same([await it.claims([]), await other.claims?.([key])], [[], [undefined]]);
  });

  test("of raises that race, the highest stands", async (t) => {
    const { it } = await begun(await open(t));
    await it.claim([{ key, reach: reach(1) }], "one");
    await Promise.all([3, 20, 5, 9, 2].map((rank) => it.raise([{ key, reach: reach(rank) }], `b${rank}`)));
    same(await it.rows([key], "strong"), [{ key, reach: reach(20), claimedBy: "one", raisedBy: "b20", round: 0 }]);
  });

  test("a record comes back with every field, and a raise or claim shows it", async (t) => {
    const { it } = await begun(await open(t));
    const record: Recorded = {
      batch: "b",
      page: {
        url: key,
        method: "POST",
        requestBody: "",
        outcome: "ok",
        reason: "r",
        detail: ODD_TEXT,
        warning: "too-many-links",
        status: 200,
        location: long,
        contentType: "text/html",
        charset: "utf-8",
        title: ODD_TEXT,
        bytes: 0,
        sha256: "0".repeat(64),
        fetchedAt: "2024-01-01T00:00:00.000Z",
        responseMs: 12,
        saveAs: "a/b.png",
        change: "new",
      },
      body: { pack: "crawls/x/packs/b-a.warc.gz", offset: 0, length: 10, file: "crawls/x/files/0" },
      etag: 'W/"1"',
      lastModified: "Mon, 01 Jan 2024 00:00:00 GMT",
    };
    await it.claim([{ key, reach: reach(1) }], "one");
    await it.record([{ key, round: 0, record }]);
    const row = { key, reach: reach(1), claimedBy: "one", round: 0, recordedAt: reach(1), record };
    same(await it.rows([key], "strong"), [row]);
    same(await it.claim([{ key, reach: reach(2) }], "two"), [row]);
    same(await it.raise([{ key, reach: reach(1) }], "two"), [row]);
    same(await it.raise([{ key, reach: reach(2) }], "two"), [{ ...row, reach: reach(2), raisedBy: "two" }]);
  });

  test("the reach at the first record stays pinned through raises and replays", async (t) => {
    const { it } = await begun(await open(t));
    const result = { key, round: 0, record: recorded("b", key) };
    const pinned = reach(2, { role: "sitemap", depth: 7, hops: 4, moved: ["a", "b"] });
    await it.claim([{ key, reach: reach(1) }], "one");
    await it.raise([{ key, reach: pinned }], "two");
    same(await it.record([result]), [pinned]);
    await it.raise([{ key, reach: reach(3) }], "three");
    same(await it.record([result]), [pinned]);
    const [row] = await it.rows([key], "strong");
    same([row?.reach, row?.recordedAt], [reach(3), pinned]);
  });

  test("when a record and a raise race, one of them sees the other", async (t) => {
    const { it } = await begun(await open(t));
    for (const url of times(8, (i) => `${key}${i}`)) {
      await it.claim([{ key: url, reach: reach(1) }], "one");
      const [[at], [row]] = await Promise.all([
        it.record([{ key: url, round: 0, record: recorded("b", url) }]),
        it.raise([{ key: url, reach: reach(2) }], "two"),
      ]);
      assert.ok(at?.rank === 2 || row?.record);
    }
  });

  test("a reopened row loses its record and refuses writes of the old round", async (t) => {
    const { it } = await begun(await open(t));
    const failed: Recorded = { batch: "b", page: { url: key, outcome: "failed", reason: "timeout" }, etag: "e" };
    await it.claim([{ key, reach: reach(1) }], "one");
    same(await it.record([{ key, round: 1, record: failed }]), [undefined]);
    await it.record([{ key, round: 0, record: failed }]);
    await it.raise([{ key, reach: reach(2) }], "two");
    same(await it.reopen([{ key, round: 1 }], "early"), [false]);
    for (let i = 0; i < 2; i++) same(await it.reopen([{ key, round: 0 }], "retry"), [true]);
    same(await it.reopen([{ key, round: 0 }], "rival"), [false]);
    same(await it.record([{ key, round: 0, record: failed }]), [undefined]);
    const row = { key, reach: reach(2), claimedBy: "one", raisedBy: "two", round: 1, reopenedBy: "retry" };
    same(await it.rows([key], "strong"), [row]);

    const record = recorded("c", key);
    same(await it.record([{ key, round: 1, record }]), [reach(2)]);
    same(await it.reopen([{ key, round: 0 }], "retry"), [true]);
    same(await it.rows([key], "strong"), [{ ...row, recordedAt: reach(2), record }]);
    await it.reopen([{ key, round: 1 }], "third");
    same(await it.reopen([{ key, round: 0 }], "retry"), [false]);
  });

  test("of reopenings that race, one wins", async (t) => {
    const { it } = await begun(await open(t));
    await it.claim([{ key, reach: reach(1) }], "one");
    const answers = await Promise.all(times(5, (i) => it.reopen([{ key, round: 0 }], `b${i}`)));
    assert.equal(answers.flat().filter(Boolean).length, 1);
    assert.equal((await it.rows([key], "strong"))[0]?.round, 1);
  });

  test("long, odd and nearly equal keys each have their own row, found by their URL alone", async (t) => {
    const { it } = await begun(await open(t));
    const keysOf = (url: string): string[] => [url, ...["a", "b"].map((body) => rowKey(url, { place: "p", body }))];
    const keys = ODD_URLS.flatMap(keysOf);
    const offers = keys.map((key, i) => ({ key, reach: reach(i, { parent: long }) }));
    const rows = offers.map((offer) => ({ ...offer, claimedBy: "one", round: 0 }));
    same(await it.claim(offers, "one"), rows);
    same(await it.rows(keys, "strong"), rows);
    await it.record([{ key: long, round: 0, record: recorded("b", long) }]);
    same((await it.rows([long], "strong"))[0]?.record, recorded("b", long));
    for (const url of ODD_URLS) same((await it.rowsOf(url)).map((row) => row.key).sort(), keysOf(url).sort());
    same(await it.rowsOf("http://a.test/pag"), []);
  });

  test("over a megabyte of requests to one URL are all found", async (t) => {
    const { it } = await begun(await open(t));
    const keys = times(150, (i) => rowKey(key, { place: "p", body: `${i}` }));
    await it.claim(
      keys.map((key) => ({ key, reach: reach(1, { parent: long }) })),
      "one",
    );
    same((await it.rowsOf(key)).map((row) => row.key).sort(), keys.toSorted());
  });

  test("calls on hundreds of rows answer in the order asked", async (t) => {
    const { it } = await begun(await open(t));
    const keys = times(260, (i) => `http://h${i % 5}.test/${(i * 37) % 260}`);
    const offers = keys.map((key, i) => ({ key, reach: reach(i) }));
    const odd = <T>(make: (i: number) => T): (T | undefined)[] => keys.map((_, i) => (i % 2 ? make(i) : undefined));
    const claimed = await it.claim(
      offers.filter((_, i) => i % 2),
      "one",
    );
    const rows = odd((i) => ({ ...offers[i], claimedBy: "one", round: 0 }));
    same(claimed, rows.filter(Boolean));
    same(await it.rows(keys, "strong"), rows);
    for (const [i, row] of (await it.rows(keys, "stale")).entries()) if (row) same(row, rows[i]);
    same(await it.raise(offers, "two"), rows);
    same(await it.record(keys.map((key) => ({ key, round: 0, record: recorded("b", key) }))), odd(reach));
    same(
      await it.reopen(
        keys.map((key) => ({ key, round: 0 })),
        "retry",
      ),
      rows.map(Boolean),
    );
  });

  test("a read may name a key twice, and any call may name none", async (t) => {
    const { it } = await begun(await open(t));
    const [row] = await it.claim([{ key, reach: reach(1) }], "one");
    same(await it.rows([key, `${key}2`, key], "strong"), [row, undefined, row]);
    const none = [it.rows([], "stale"), it.claim([], "b"), it.raise([], "b"), it.record([]), it.reopen([], "b")];
    same(await Promise.all(none), [[], [], [], [], []]);
  });

  test("two runs share no row, batch or host", async (t) => {
    const storage = await open(t);
    const [{ it: one }, { it: two }] = [await begun(storage), await begun(storage)];
    await one.claim([{ key, reach: reach(1) }], "b");
    await one.begin("b", "a", []);
    await one.putHost("a.test", "state", 1);
    same(
      [await two.rows([key], "strong"), await two.rowsOf(key), await two.batches(["b"]), await two.host("a.test")],
      [[undefined], [], [undefined], undefined],
    );
  });
}
