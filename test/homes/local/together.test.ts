import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { test } from "node:test";
import { Database } from "../../../shared/homes/local/database.ts";

function open(t) {
  const dir = mkdtempSync(path.join(tmpdir(), "orbweaver-together-"));
  const [writer, reader] = [1, 2].map(() => new Database(dir, ["CREATE TABLE numbers (n INTEGER UNIQUE)"]));
  t.after(() => {
    for (const db of [writer, reader]) db.close();
    rmSync(dir, { recursive: true });
  });
  return {
    add: (n) => writer.change(() => writer.run("INSERT INTO numbers VALUES (?)", n)),
    stored: () => reader.list("SELECT n AS value FROM numbers ORDER BY rowid"),
  };
}

const numbers = Array.from({ length: 50 }, (_, n) => n);

test("changes that share a commit keep their order, and another connection sees each once it has resolved", async (t) => {
  const { add, stored } = open(t);
  const seen = await Promise.all(numbers.map((n) => add(n).then(() => stored().includes(n))));
  assert.deepEqual(new Set(seen), new Set([true]));
  assert.deepEqual(stored(), numbers);
});

test("when a shared commit fails, exactly the changes that were not stored reject", async (t) => {
  const { add, stored } = open(t);
  const results = await Promise.allSettled([...numbers, 0].map(add));
  assert.equal(results.at(-1).status, "rejected");
  assert.deepEqual(
    stored(),
    numbers.filter((n) => results[n].status === "fulfilled"),
  );
  await add(99);
  assert.equal(stored().at(-1), 99);
});
