// Runs the manual's queries in DuckDB, over views that are made from the stack's own Glue tables.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { openAwsHome } from "../../shared/homes/aws/home.ts";
import { scratchFolder } from "../support/cli.ts";
import { crawlOnCloud } from "../support/cloud/client.ts";
import { DEFAULT_CONTEXT, startCloud } from "../support/cloud/cloud.ts";
import { html, serveSite } from "../support/site.ts";
import { duckdb } from "./duckdb.ts";
import { collect, exported } from "./fixtures.ts";

const manual = readFileSync(new URL("../../docs/athena.md", import.meta.url), "utf8");
const QUERIES = [...manual.matchAll(/```sql\n(.*?)```/gs)].map(([, sql]) => sql);

/** As Athena reads a table: the folder from the template, and a JSON key for each column whatever its case. */
async function viewOf({ Name, Parameters, StorageDescriptor, ViewOriginalText }, runs, { blobs }, bucket, dir) {
  if (ViewOriginalText) {
    const { originalSql } = JSON.parse(atob(/^\/\* Presto View: (\S+) \*\/$/.exec(ViewOriginalText)[1]));
    return `CREATE VIEW ${Name} AS ${originalSql};`;
  }
  const { Columns, SerdeInfo } = StorageDescriptor;
  assert.equal(Parameters["projection.run.type"], "injected");
  const cell = ({ Name, Type }) =>
    SerdeInfo.SerializationLibrary.endsWith("JsonSerDe")
      ? `(json ->> list_filter(json_keys(json), lambda k: lower(k) = '${Name}')[1])::${Type} AS "${Name}"`
      : `json::${Type} AS "${Name}"`;
  const selects = [];
  for (const run of runs) {
    const folder = Parameters["storage.location.template"].replace(/\$\{run\}/, run).replace(`s3://${bucket}/`, "");
    for (const key of await collect(blobs.list(folder))) {
      const file = key.replaceAll("/", "-");
      writeFileSync(path.join(dir, file), await blobs.get(key));
      selects.push(`SELECT ${Columns.map(cell)}, '${run}' AS run FROM read_ndjson_objects('${file}')`);
    }
  }
  return `CREATE VIEW ${Name} AS ${selects.join(" UNION ALL ")};`;
}

test("at the finish notice the tables are whole, and each query of the manual gives its answer", async (t) => {
  const cloud = await startCloud({ context: { ...DEFAULT_CONTEXT, athena: "true" } });
  t.after(() => cloud.stop());
  let price = "$4.50";
  const card = (name, cost) => `<div class=card><b>${name}</b><i>${cost}</i></div>`;
  const site = await serveSite(t, {
    "/": html("Shop", "/tea", "/pots", "/lost", "/old", "/tea#none", "http://[bad", "https://other.example/"),
    "/old": { status: 301, headers: { location: "/pots" } },
    "/tea": () => html("Tea", "/lost") + card("绿茶", price) + card("Oolong", "$12"),
    "/pots": html("Shop") + card("Pot", "$1,299.00"),
  });
  const extract = [{ each: ".card", fields: { name: "b", price: { select: "i", type: "number" } } }];
  const old = (await crawlOnCloud(cloud, site, { extract })).crawl.run;
  price = "$5";
  const { crawl, results } = await crawlOnCloud(cloud, site, { extract, anchors: true });

  const home = await openAwsHome(cloud.variables.ORBWEAVER_STACK);
  const [dir, [bucket]] = [scratchFolder(t), cloud.stack.resources("AWS::S3::Bucket")];
  const tables = cloud.stack.resources("AWS::Glue::Table").map(({ properties }) => properties.TableInput);
  const views = await Promise.all(tables.map((table) => viewOf(table, [old, crawl.run], home, bucket.name, dir)));
  const setup = `CREATE MACRO json_extract_scalar(j, p) AS json_extract_string(j, p); ${views.join("")}`;
  const ask = (sql) => duckdb(setup + sql.replaceAll("'RUN'", `'${crawl.run}'`).replaceAll("'OLD'", `'${old}'`), dir);

  assert.deepEqual(
    QUERIES.map((sql) => ask(sql).map(Object.values).join(" | ")),
    [
      "http-error,1 | ok,3 | redirect,1",
      `${site.origin}/lost,404,2 | ${site.origin}/tea#none,missing-anchor,1 | http://[bad,invalid-url,1`,
      "Pot,1299 | Oolong,12 | 绿茶,5",
      "Shop,1 | Tea,2",
      "Shop,2",
      "绿茶,4.5,5",
    ],
  );
  const plain = (rows) =>
    rows
      .map(
        (row) =>
          `${Object.entries(row)
            .flatMap(([name, value]) => (value === null ? [] : `${name.toLowerCase()}=${JSON.stringify(value)}`))
            .sort()}`,
      )
      .sort();
  for (const table of ["pages", "links"]) {
    const rows = ask(
      `SELECT to_json(t)::VARCHAR AS json FROM (SELECT * EXCLUDE (run) FROM ${table} WHERE run = 'RUN') t`,
    ).map(({ json }) => JSON.parse(json));
    assert.deepEqual(plain(rows), plain((await exported(results, table)).rows));
  }
});
