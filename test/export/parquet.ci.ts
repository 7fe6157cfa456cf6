// Parquet files as DuckDB reads them.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { parquetTarget } from "../../shared/export/tables/parquet.ts";
import { scratchCli, scratchFolder } from "../support/cli.ts";
import { html, serveSite } from "../support/site.ts";
import { duckdb } from "./duckdb.ts";
import { cutAfter, everyKind, tableOf, typed } from "./fixtures.ts";

async function written(t, table) {
  const [dir, notices] = [scratchFolder(t), []];
  const target = await parquetTarget(path.join(dir, "t.parquet"), { notice: (text) => notices.push(text) });
  await target(table);
  const query = (sql) => duckdb(sql.replace("FROM t", "FROM 't.parquet'"), dir);
  return {
    dir,
    target,
    notices,
    query,
    types: query("SELECT column_type FROM (DESCRIBE FROM t)").map((column) => column.column_type),
  };
}

test("each column has its type, and each value is exact", async (t) => {
  const { types, query } = await written(t, everyKind());
  assert.deepEqual(types, [
    ...["BIGINT", "DOUBLE", "BOOLEAN", "DATE", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE", "VARCHAR", "VARCHAR[]"],
    ...['STRUCT(size VARCHAR, "left" BIGINT)[]', "VARCHAR", "BIGINT"],
  ]);
  const [row, empty] = query("SELECT COLUMNS(* REPLACE (epoch(instant) AS instant))::VARCHAR FROM t").map(
    Object.values,
  );
  assert.deepEqual(row, [
    ...[
      "7234567890123456789",
      "12.0",
      "true",
      "2024-03-03",
      "2024-03-03 10:00:00.25",
      "1709452800.0",
      "01230",
      "[绿, NULL]",
    ],
    ...["[{'size': S, 'left': 1}, {'size': M, 'left': NULL}]", '{"ids":[7234567890123456789]}', null],
  ]);
  assert.deepEqual(empty, Array(11).fill(null));
});

test("the last of many rows still decides a column's type, and a filter finds its rows in any group", async (t) => {
  const rows = Array.from({ length: 120_000 }, (_, n) => ({ n, late: n, price: 1, name: `${"长".repeat(30)}${n}` }));
  Object.assign(rows.at(-1), { late: 0.5, price: "ask us" });
  const { types, query, notices } = await written(
    t,
    typed({ n: "any", late: "any", price: "number", name: "text" }, rows),
  );
  assert.deepEqual(types, ["BIGINT", "DOUBLE", "VARCHAR", "VARCHAR"]);
  assert.deepEqual(query("SELECT count(*) AS rows, sum(n)::DOUBLE AS sum FROM t"), [
    { rows: 120_000, sum: 7_199_940_000 },
  ]);
  assert.deepEqual(query(`SELECT price FROM t WHERE name = '${rows.at(-1).name}'`), [{ price: "ask us" }]);
  assert.match(`${notices}`, /^The column "price" is text, since "ask us"/);
});

test("no rows give a file with the columns, and a failure leaves that file alone", async (t) => {
  const { dir, types, target } = await written(t, typed({ a: "number", "b.c": ["date"] }, []));
  assert.deepEqual(types, ["DOUBLE", "DATE[]"]);
  const before = readFileSync(path.join(dir, "t.parquet"));
  await assert.rejects(target(cutAfter(1, tableOf(["a"], [{ a: 1 }, { a: 2 }]))), /cut/);
  assert.deepEqual([readdirSync(dir), readFileSync(path.join(dir, "t.parquet"))], [["t.parquet"], before]);
});

test("a crawl's pages, links and items can be joined", async (t) => {
  const site = await serveSite(t, { "/": html("root", "/a", "/lost"), "/a": '[{"price":2},{"price":2.5}]' });
  const cli = scratchCli(t);
  const seeds = [site.origin, { url: `${site.origin}/a`, items: { each: "$[*]", fields: { price: "$.price" } } }];
  await cli.ok("crawl", cli.write("spec.json", { seeds }), "--to", "out/items.parquet");
  await cli.ok("export", "pages", "--to", "pages.parquet");
  cli.write("links.parquet", (await cli.ok("export", "links", "--format", "parquet")).bytes);
  const sql = `SELECT (SELECT sum(price) FROM 'out/items.parquet') AS sum, pages.status, typeof(fetchedAt) AS time
    FROM 'links.parquet' links JOIN 'pages.parquet' pages ON url = "to" WHERE broken`;
  assert.deepEqual(duckdb(sql, cli.dir), [{ sum: 4.5, status: 404, time: "TIMESTAMP WITH TIME ZONE" }]);
});
