import assert from "node:assert/strict";
import { test } from "node:test";
import { all } from "../api/support.ts";
import { crawlSite } from "../support/local.ts";
import { serveSite } from "../support/site.ts";

const json = (value) => ({ type: "application/json", body: JSON.stringify(value) });
const moved = (location) => ({ status: 302, headers: { location } });

async function crawlLists(t, routes, rule) {
  const web = await serveSite(t, routes);
  const items = { each: "$[*]", fields: { sku: "$.sku", sheet: "$.sheet" }, then: [{ url: "{sheet}", ...rule }] };
  const seeds = [{ url: `${web.origin}/list/{n}`, for: { n: { from: 1, to: 5, until: "missing" } }, items }];
  const { results, records } = await crawlSite(t, web, { seeds });
  return { web, records, items: (await all(results.items())).map(({ json }) => JSON.parse(json)) };
}

test("items that lead to one URL, from any page or by a redirect, each get their rows from one request", async (t) => {
  const to = (sheet, ...skus) => skus.map((sku) => ({ sku, sheet }));
  const routes = {
    "/list/1": json(to("/sheet", "red", "blue", "red")),
    "/list/2": json([...to("/sheet", "green", "blue"), ...to("/old", "pink", "grey", "green")]),
    "/old": moved("/sheet"),
    "/sheet": json({ watts: 2000, next: "/more" }),
    "/more": json({ watts: 50, next: "/sheet" }),
  };
  const rule = { next: "$.next", items: { keep: ["sku"], fields: { watts: "$.watts" } } };
  const { web, items } = await crawlLists(t, routes, rule);
  assert.deepEqual(
    items.flatMap(({ sku, watts }) => (watts ? `${sku} ${watts}` : [])).sort(),
    ["blue", "green", "grey", "pink", "red"].flatMap((sku) => [`${sku} 2000`, `${sku} 50`]),
  );
  assert.deepEqual([web.hits("/sheet"), web.hits("/more")], [1, 1]);
});

test("items that name one file differently each get their file", async (t) => {
  const routes = { "/list/1": json(["a", "b"].map((sku) => ({ sku, sheet: "/s.pdf" }))), "/s.pdf": json("%PDF") };
  const { web, records } = await crawlLists(t, routes, { saveAs: "{sku}.pdf" });
  assert.deepEqual(records.flatMap(({ saveAs }) => saveAs ?? []).sort(), ["a.pdf", "b.pdf"]);
  assert.equal(web.hits("/s.pdf"), 1);
});
