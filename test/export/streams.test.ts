import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { groupsOf, mapAhead } from "../../shared/export/common/streams.ts";
import { lineSorter } from "../../shared/export/warc/sorted-lines.ts";
import { scratchFolder } from "../support/cli.ts";
import { collect, streamOf } from "./fixtures.ts";

test("a group closes at its count or its size", async () => {
  const groups = groupsOf(streamOf([1, 1, 1, 9, 4, 4, 1]), 3, 8, (size) => size);
  assert.deepEqual(await collect(groups), [[1, 1, 1], [9], [4, 4], [1]]);
});

test("reading ahead keeps the order, overlaps calls, and runs a large one alone", async () => {
  const running = new Set();
  const together = [];
  const slow = async (size) => {
    running.add(size);
    together.push([...running]);
    for (let turn = size; turn < 10; turn++) await setImmediate();
    await setImmediate();
    running.delete(size);
    return size;
  };
  const sizes = [1, 2, 3, 4, 50, 5];
  assert.deepEqual(await collect(mapAhead(streamOf(sizes), slow, 3, 20, (size) => size)), sizes);
  assert.equal(Math.max(...together.map((calls) => calls.length)), 3);
  assert.deepEqual(
    together.filter((calls) => calls.includes(50)),
    [[50]],
  );
});

test("a failure ahead is thrown in its turn", async () => {
  const seen = [];
  const map = async (n) => (n === 1 ? setImmediate(n) : Promise.reject(new Error(`fault ${n}`)));
  await assert.rejects(async () => {
    for await (const n of mapAhead(streamOf([1, 2, 3]), map, 3)) seen.push(n);
  }, /fault 2/);
  assert.deepEqual(seen, [1]);
});

test("lines come back sorted however many files they waited in", async (t) => {
  const folder = path.join(scratchFolder(t), "runs");
  const property = fc.asyncProperty(fc.array(fc.string(), { minLength: 20, maxLength: 60 }), async (lines) => {
    const sorter = lineSorter(folder, 25);
    for (const line of lines) await sorter.add(line);
    assert.ok(existsSync(folder));
    assert.deepEqual(await collect(sorter.sorted()), lines.toSorted());
    await sorter.close();
    assert.ok(!existsSync(folder));
  });
  await fc.assert(property, { seed: 1, numRuns: 15 });
});
