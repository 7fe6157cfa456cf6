// Runs the manual's queries in DuckDB, over views that are made from the stack's own Glue tables.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { queryAthena } from "../support/cloud/athena.ts";
import { crawlOnCloud } from "../support/cloud/client.ts";
import { DEFAULT_CONTEXT, startCloud } from "../support/cloud/cloud.ts";
import { html, serveSite, waitFor } from "../support/site.ts";
import { exported } from "./fixtures.ts";

const manual = readFileSync(new URL("../../docs/reference/storage.md", import.meta.url), "utf8");
const QUERIES = [...manual.matchAll(/```sql\n(.*?)```/gs)].map(([, sql]) => sql);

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
  const { crawl, results } = await crawlOnCloud(cloud, site, { extract, anchors: true, index: true });

  const ask = (sql) =>
    queryAthena(cloud.stack, cloud, sql.replaceAll("'RUN'", `'${crawl.run}'`).replaceAll("'OLD'", `'${old}'`));

  assert.deepEqual(
    QUERIES.map((sql) => ask(sql).map(Object.values).join(" | ")),
    [
      "http-error,1 | ok,3 | redirect,1",
      `${site.origin}/lost,404,2 | ${site.origin}/tea#none,missing-anchor,1 | http://[bad,invalid-url,1`,
      "Pot,1299 | Oolong,12 | 绿茶,5",
      "Shop,1 | Tea,2",
      "Shop,2",
      "Tea",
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
  for (const table of ["pages", "links", "markdown"]) {
    const rows = ask(
      `SELECT to_json(t)::VARCHAR AS json FROM (SELECT * EXCLUDE (run) FROM ${table} WHERE run = 'RUN') t`,
    ).map(({ json }) => JSON.parse(json));
    assert.deepEqual(plain(rows), plain((await exported(results, table)).rows));
  }
});

test("with kills, throttling and several groups of packs, the tables hold each page and item once", async (t) => {
  const cloud = await startCloud({ context: { ...DEFAULT_CONTEXT, athena: "true" } });
  t.after(() => cloud.stop());
  // A group ends at 200,000 items.
  const rows = JSON.stringify(Array.from({ length: 9000 }, (_, n) => ({ n })));
  const chain = ({ url }) => ({
    type: "application/json",
    body: `{"rows":${rows},"next":"/${Number(url.slice(1)) + 1}"}`,
  });
  const site = await serveSite(t, { "/50": { status: 404 }, "*": chain });
  const seeds = [{ url: `${site.origin}/0`, items: { each: "$.rows[*]", fields: { n: "$.n" } }, next: "$.next" }];
  const crawling = crawlOnCloud(cloud, site, { seeds }, 400_000);
  await waitFor(() => site.hits("/50"), 400_000);
  cloud.faults.rates = { kill: 0.3, throttle: 0.05 };
  const { crawl, status, event } = await crawling;
  const sql = `SELECT count(*) AS n, count(DISTINCT item) AS distinct, (SELECT count(*) FROM pages WHERE run = 'RUN') AS pages FROM items WHERE run = 'RUN'`;
  assert.deepEqual(queryAthena(cloud.stack, cloud, sql.replaceAll("RUN", crawl.run)), [
    { n: 450_000, distinct: 450_000, pages: 51 },
  ]);
  const { counts } = cloud.meter;
  assert.ok(counts["fault.kill"] > 0 && counts["lambda.requests.derive"] >= 5, JSON.stringify(counts));
  assert.ok(event.estimatedCost > 0 && !status.warnings.some(({ code }) => code === "tables-failed"));
});
