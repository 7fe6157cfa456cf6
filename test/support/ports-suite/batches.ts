import assert from "node:assert/strict";
import { test } from "node:test";
import type { LogLine } from "../../../shared/crawl/stored/model.ts";
import {
  begun,
  counterOf,
  FIRST_COUNTER,
  ODD_TEXT,
  type Open,
  pack,
  same,
  settle,
  settlement,
  T0,
  times,
} from "./fixtures.ts";

export function batchTests(open: Open): void {
  test("each attempt is listed once until it is released, and the first pins what is absorbed", async (t) => {
    const { it } = await begun(await open(t));
    const absorbs = [{ batch: "x", parent: "p" }, { batch: "y" }];
    same(await it.begin("b", "one", absorbs), { attempts: ["one"], absorbs });
    same(await it.begin("b", "one", absorbs), { attempts: ["one"], absorbs });
    const second = await it.begin("b", "two", [{ batch: "z" }]);
    same([second.attempts.toSorted(), second.absorbs], [["one", "two"], absorbs]);
    await it.release("b", "one");
    await it.release("b", "one");
    same(await it.batches(["b"]), [{ attempts: ["two"], absorbs }]);
    await it.release("b", "two");
    same(await it.batches(["b"]), [{ attempts: [], absorbs }]);
    same(await it.begin("b", "three", []), { attempts: ["three"], absorbs });
  });

  test("a first attempt that absorbs nothing pins that too", async (t) => {
    const { it } = await begun(await open(t));
    await it.begin("b", "one", []);
    await it.release("b", "one");
    same((await it.begin("b", "two", [{ batch: "x" }])).absorbs, []);
  });

  test("attempts that race are all listed and agree on what is absorbed", async (t) => {
    const { it } = await begun(await open(t));
    const names = times(6, (i) => `a${i}`);
    const items = await Promise.all(names.map((name) => it.begin("b", name, [{ batch: name }])));
    const [item] = await it.batches(["b"]);
    same(item?.attempts.toSorted(), names);
    for (const { absorbs } of items) same(absorbs, item?.absorbs);
  });

  test("only a batch that has no item is absorbed, and then no attempt is added", async (t) => {
    const { it } = await begun(await open(t));
    await it.begin("begun", "a", []);
    await it.absorb(["taken"], "rival");
    for (let i = 0; i < 2; i++) same(await it.absorb(["begun", "free", "taken"], "me"), [false, true, false]);
    const absorbed = { attempts: [], absorbs: [], absorbedBy: "me" };
    same(await it.begin("free", "a", [{ batch: "x" }]), absorbed);
    same(await it.batches(["free", "begun"]), [absorbed, { attempts: ["a"], absorbs: [] }]);
  });

  test("a batch that is begun and absorbed at once goes one way only", async (t) => {
    const { it } = await begun(await open(t));
    for (const id of times(5, (i) => `b${i}`)) {
      const [[byX], item, [byY]] = await Promise.all([
        it.absorb([id], "x"),
        it.begin(id, "a", []),
        it.absorb([id], "y"),
      ]);
      assert.equal([byX, byY, item.absorbedBy === undefined].filter(Boolean).length, 1);
    }
  });

  test("hundreds of batches are answered in the order asked", async (t) => {
    const { it } = await begun(await open(t));
    const ids = times(230, (i) => `b${(i * 37) % 230}`);
    const present = ids.filter((_, i) => i % 2);
    await it.absorb(present, "me");
    same(
      (await it.batches(ids)).map((item) => item?.absorbedBy),
      ids.map((_, i) => (i % 2 ? "me" : undefined)),
    );
    same([await it.batches([]), await it.absorb([], "me")], [[], []]);
  });

  test("of packs that race, one is pinned and all are told which", async (t) => {
    const { it } = await begun(await open(t));
    await it.begin("b", "a", []);
    const answers = await Promise.all(times(6, (i) => it.pinPack("b", pack(`p${i}`))));
    const [item] = await it.batches(["b"]);
    assert.ok(item?.pack);
    for (const answer of [...answers, await it.pinPack("b", pack("late"))]) same(answer, item.pack);
    same((await it.begin("b", "later", [])).pack, item.pack);
  });

  test("a damaged pack is replaced once, and never after the settle", async (t) => {
    const { it } = await begun(await open(t));
    await it.begin("b", "a", []);
    await it.pinPack("b", pack("cut"));
    same(await it.pinPack("b", pack("new"), pack("cut")), pack("new"));
    same(await it.pinPack("b", pack("rival"), pack("cut")), pack("new"));
    await it.settle("b", settlement("b", {}));
    same(await it.pinPack("b", pack("late"), pack("new")), pack("new"));
  });

  test("a settle pins the plan, adds to the counter and writes the log item, once", async (t) => {
    const { it } = await begun(await open(t));
    const add = { ok: 1, redirect: 2, httpError: 3, failed: 4, skipped: 5, admitted: 6, items: 7, skippedRequests: 8 };
    const plan = ODD_TEXT.repeat(200);
    const first = settlement("b", { ...add, pending: 9, bytes: 2 ** 40 }, { plan, limitedBy: ["depth"] });
    same(await settle(it, first), { plan });
    same(await it.settle("b", first), { plan });
    const rival = settlement("b", { ok: 50 }, { limitedBy: ["maxPages"], log: { ...first.log, at: T0 + 1 } });
    same(await it.settle("b", rival), { plan });
    const totals = { ...add, pending: 10, bytes: 2 ** 40, settles: 1, limitedBy: ["depth"] };
    same(await counterOf(it), { ...FIRST_COUNTER, ...totals });
    same(
      (await it.log(10)).map(({ key: _, ...item }) => item),
      [first.log],
    );
    assert.ok(!(await it.batches(["b"]))[0]?.sent);
    await it.markSent("b");
    await it.markSent("b");
    const [item] = await it.batches(["b"]);
    same([item?.plan, item?.pack, item?.sent], [plan, pack("b"), true]);
  });

  test("settles take counts off as well, and name each limit once", async (t) => {
    const { it } = await begun(await open(t));
    await settle(it, settlement("a", { failed: 3 }, { limitedBy: ["maxPages"] }));
    await settle(it, settlement("b", { failed: -2 }, { limitedBy: ["depth", "maxPages"] }));
    await settle(it, settlement("c"));
    same(await counterOf(it), { ...FIRST_COUNTER, failed: 1, settles: 3, limitedBy: ["depth", "maxPages"] });
  });

  test("a settle past the cap changes nothing, and one that admits nothing always passes", async (t) => {
    const { it } = await begun(await open(t));
    assert.equal(await settle(it, settlement("a", { admitted: 11 }, { cap: 10 })), "over-cap");
    await settle(it, settlement("a", { admitted: 6 }, { cap: 10 }));
    const before = await counterOf(it);
    const over = settlement("b", { admitted: 5, ok: 1 }, { cap: 10, limitedBy: ["maxPages"] });
    assert.equal(await settle(it, over), "over-cap");
    same([await counterOf(it), (await it.log(10)).length, (await it.batches(["b"]))[0]?.plan], [before, 1, undefined]);
    same(await it.settle("b", settlement("b", { admitted: 4 }, { cap: 10 })), { plan: "plan of b" });
    same(await it.settle("b", { ...over, plan: "another" }), { plan: "plan of b" });
    same(await settle(it, settlement("c", { ok: 1 }, { cap: 3 })), { plan: "plan of c" });
    assert.equal((await counterOf(it)).admitted, 10);
  });

  test("of settles that race for one batch, one counts", async (t) => {
    const { it } = await begun(await open(t));
    await it.begin("b", "a", []);
    await it.pinPack("b", pack("b"));
    const rivals = times(6, (i) => {
      const rival = settlement("b", { ok: i + 1 }, { plan: `${i + 1}` });
      return { ...rival, log: { ...rival.log, at: T0 + i } };
    });
    const answers = await Promise.all(rivals.map((rival) => it.settle("b", rival)));
    const { ok, settles } = await counterOf(it);
    for (const answer of answers) same(answer, { plan: `${ok}` });
    same([settles, (await it.log(10)).length], [1, 1]);
  });

  test("settles that race for the cap fill it and never pass it", async (t) => {
    const { it } = await begun(await open(t));
    const answers = await Promise.all(times(8, (i) => settle(it, settlement(`b${i}`, { admitted: 3 }, { cap: 10 }))));
    assert.equal(answers.filter((answer) => answer === "over-cap").length, 5);
    same(await counterOf(it), { ...FIRST_COUNTER, admitted: 9, settles: 3 });
  });

  test("the log is read page by page in time order, with settles of one moment kept apart", async (t) => {
    const { it } = await begun(await open(t));
    const ids = times(24, (i) => `b${(i * 7) % 24}`);
    for (const [i, id] of ids.entries()) {
      const wanted = settlement(id);
      await settle(it, { ...wanted, log: { ...wanted.log, at: T0 + Math.floor(i / 3) * 40 } });
    }
    const whole = await it.log(1000);
    same(whole.map(({ batch }) => batch).sort(), ids.toSorted());
    for (const [i, item] of whole.entries()) {
      const before = whole[i - 1];
      assert.ok(!before || (before.key < item.key && before.at <= item.at), `item ${i} is out of order`);
    }
    for (const limit of [5, 8]) {
      const paged: LogLine[] = [];
      for (let more = true; more; ) {
        const page = await it.log(limit, paged.at(-1)?.key);
        assert.ok(page.length <= limit);
        paged.push(...page);
        more = page.length === limit;
      }
      same(paged, whole);
    }
  });
}
