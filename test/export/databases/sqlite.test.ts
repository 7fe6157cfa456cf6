import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import Sqlite from "libsql";
import { sqliteTarget } from "../../../shared/export/databases/sqlite.ts";
import { scratchFolder } from "../../support/cli.ts";
import { cutAfter, everyKind, tableOf } from "../fixtures.ts";
import { replacingSuite } from "./replacing-suite.ts";

function scratch(t) {
  const dir = scratchFolder(t);
  const file = path.join(dir, "shop.sqlite");
  const write = async (table, data, options) => (await sqliteTarget(file, { table, notice() {}, ...options }))(data);
  const query = (sql) => new Sqlite(file).prepare(sql).raw().all();
  return { dir, file, write, query, exec: (sql) => new Sqlite(file).exec(sql) };
}

test("each column has its type and each value is exact, also after a second export", async (t) => {
  const { dir, write, query } = scratch(t);
  for (const _ of [1, 2]) await write("items", everyKind());
  assert.equal(
    `${query("SELECT type FROM pragma_table_info('items')")}`,
    "TEXT,INTEGER,REAL,BOOLEAN,DATE,DATETIME,TEXT,TEXT,JSON TEXT,JSON TEXT,JSON TEXT,INTEGER",
  );
  const sql =
    "SELECT quote(id), quote(price), sold, day, datetime(instant), zip, tags ->> 0, extra FROM items ORDER BY id";
  assert.deepEqual(query(sql), [
    ["NULL", "NULL", ...Array(6).fill(null)],
    [
      "7234567890123456789",
      "12.0",
      1,
      "2024-03-03",
      "2024-03-03 08:00:00",
      "01230",
      "绿",
      '{"ids":[7234567890123456789]}',
    ],
  ]);
  assert.deepEqual(readdirSync(dir), ["shop.sqlite"]);
});

test("a column widens for later exports and loses none of the earlier values", async (t) => {
  const { write, query } = scratch(t);
  const values = [1234567890123456, 1.5, 0.1 + 0.2, 0.1, null, "007"];
  for (const [k, v] of values.entries()) {
    await write("wide", tableOf(["k", "v", "flag"], [{ k, v, flag: k < 2 ? k === 0 : "maybe" }]), { key: "k" });
  }
  assert.deepEqual(
    query("SELECT v FROM wide ORDER BY k").flat(),
    values.map((v) => v && String(v)),
  );
  assert.deepEqual(query("SELECT flag FROM wide ORDER BY k LIMIT 3").flat(), ["true", "false", "maybe"]);
});

test("no field is lost for its name, and no text is cut at a NUL", async (t) => {
  const { write, query } = scratch(t);
  const names = ["Title", "title", "_key", "_KEY", 'q"q', "a\0b", "rowid", "", "É", "é"];
  await write('odd "表"', tableOf(names, [Object.fromEntries(names.map((name, at) => [name, `v${at}`]))]));
  assert.deepEqual(
    query('SELECT * FROM "odd ""表"""')[0].slice(1),
    names.map((_, at) => `v${at}`),
  );
  await write("nul", tableOf(["v"], [{ v: "a\0b" }]));
  assert.deepEqual(query("SELECT hex(v) FROM nul"), [["610062"]]);
});

test("the user's own tables stay, and an export that fails changes nothing", async (t) => {
  const { dir, write, query, exec } = scratch(t);
  await assert.rejects(write("own", cutAfter(1, tableOf(["a"], [{ a: 1 }, { a: 2 }]))), /cut/);
  assert.deepEqual(readdirSync(dir), []);
  exec(
    "CREATE TABLE own (id INTEGER PRIMARY KEY, Name VARCHAR CHECK (Name != 'bad')); INSERT INTO own VALUES (1, 'mine')",
  );
  for (const _ of [1, 2]) await write("own", tableOf(["name"], [{ name: 5 }]));
  const many = [...Array(2500).fill({ name: "cup", added: 1 }), { name: "bad" }];
  await assert.rejects(write("own", tableOf(["name", "added"], many)), { name: "StoreError", message: /CHECK/ });
  assert.deepEqual(
    query("SELECT * FROM own").map((row) => [row.length, row[1]]),
    [
      [3, "mine"],
      [3, "5"],
    ],
  );
});

test("a file that is no database is refused and left alone", async (t) => {
  const { file, write } = scratch(t);
  writeFileSync(file, "my notes");
  await assert.rejects(write("items", everyKind()), { name: "UsageError", message: /SQLite cannot open it/ });
  assert.equal(readFileSync(file, "utf8"), "my notes");
});

const shared = scratch({ after });
replacingSuite(
  () => shared.file,
  (table, field) => shared.query(`SELECT "${field}" FROM ${table}`).flat().sort(),
);
