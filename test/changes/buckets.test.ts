import assert from "node:assert/strict";
import { test } from "node:test";
import { Buckets } from "../../shared/features/compare/buckets.ts";

test("lines that have gone to disk come back with the others of their name, in order", async (t) => {
  const [count, text] = [5000, "é".repeat(1000)];
  const buckets = new Buckets(count);
  t.after(() => buckets.close());
  for (const side of ["old", "new"])
    for (let n = 0; n < count; n++) await buckets.add(`名${n}`, `${side}\t${n}${text}`);
  let found = 0;
  for await (const groups of buckets.grouped()) {
    for (const [name, lines] of groups)
      assert.equal(lines.join(), `old\t${name.slice(1)}${text},new\t${name.slice(1)}${text}`);
    found += groups.size;
  }
  assert.equal(found, count);
});
