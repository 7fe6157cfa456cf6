// The files in examples/, with only their hosts changed, crawled against local sites.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { readSpec } from "../../cli/input/spec-input.ts";
import { scratchFolder } from "../support/cli.ts";
import { crawlSite } from "../support/local.ts";
import { serveSite } from "../support/site.ts";

const read = (file) => readFileSync(new URL(`../../${file}`, import.meta.url), "utf8");
const json = (value) => ({ type: "application/json", body: JSON.stringify(value) });

async function runExample(t, name, pages) {
  const text = read(`examples/${name}.yaml`);
  const site = await serveSite(t, pages);
  const file = path.join(scratchFolder(t), "spec.yaml");
  writeFileSync(file, text.replace(/https:\/\/[a-z.]+\.example/g, site.origin));
  const crawled = await crawlSite(t, site, await readSpec([file], {}));
  const items = [];
  for await (const item of crawled.results.items()) items.push(item.json.replace(/,"_url":"[^"]*"/, ""));
  return { ...crawled, site, items: items.sort() };
}

test("the paged API example reads its three pages", async (t) => {
  const book = (n) => ({ isbn: n, title: `Book ${n}`, authors: [{ name: "A" }, { name: "B" }] });
  const { items } = await runExample(t, "paged-api", {
    "*": ({ url }) => json({ result: { books: [book(url.at(-1))] } }),
  });
  assert.deepEqual(
    items,
    [1, 2, 3].map((n) => `{"isbn":"${n}","title":"Book ${n}","authors":["A","B"]}`),
  );
});

test("the search example posts until a page is empty", async (t) => {
  const search = ({ body }) => json({ hits: body.endsWith("=40") ? [] : [{ street: body.slice(-2), rent: 1 }] });
  const { items, site } = await runExample(t, "post-search", { "/search": search });
  assert.equal(items.length, 2);
  assert.deepEqual(
    site.log.filter(({ method }) => method === "POST").map(({ body }) => body),
    [0, 20, 40].map((offset) => `city=Z%C3%BCrich&rooms=3&offset=${offset}`),
  );
});

test("the image example saves each run up to its first gap, and counts a null id", async (t) => {
  const scans = ["/1/1.jpg", "/1/2.jpg", "/1/4.jpg", "/2/1.jpg"].map((url) => [url, { type: "image/jpeg", body: url }]);
  const { records, status, site } = await runExample(t, "image-runs", {
    "/manuscripts.json": json([{ id: 1, title: "Psalter" }, { id: 2, title: "Hours 1/2" }, { title: "Lost" }]),
    ...Object.fromEntries(scans),
  });
  const names = records.flatMap(({ saveAs }) => saveAs ?? []).sort();
  assert.deepEqual(names, ["scans/Hours 1_2/1.jpg", "scans/Psalter/1.jpg", "scans/Psalter/2.jpg"]);
  assert.deepEqual([site.hits("/1/4.jpg"), status.skippedRequests], [0, 1]);
});

test("the listing example follows next links round a circle once, and joins the details", async (t) => {
  const listing = (dish, next) =>
    `<article><h3>${dish}</h3><a href="r/${dish}">see</a></article><a rel=next href="${next}">`;
  const { items, site } = await runExample(t, "listing-and-details", {
    "/soups": listing("Pho", "?p=2"),
    "/soups?p=2": listing("Miso", "/soups"),
    "*": ({ url }) => `<time data-minutes=9></time><ul class=ingredients><li>${url}<li>water</ul><a href=/about>`,
  });
  assert.deepEqual(
    items.filter((item) => item.includes('"recipe"')),
    ["Miso", "Pho"].map(
      (dish) => `{"dish":"${dish}","minutes":"9","ingredients":["/r/${dish}","water"],"_name":"recipe"}`,
    ),
  );
  assert.deepEqual(site.asked(), ["/r/Miso", "/r/Pho", "/soups", "/soups?p=2"]);
});

test("the cursor example sends its token and follows the cursor to its end", async (t) => {
  process.env.TRACKER_TOKEN = "t0ken";
  const page = (id, continueFrom) => (request) =>
    request.headers.authorization === "Bearer t0ken"
      ? json({ tickets: [{ id }], paging: { continueFrom } })
      : { status: 401 };
  const { items } = await runExample(t, "cursor", {
    "/api/tickets?from=": page(1, "a+b="),
    "/api/tickets?from=a%2Bb%3D": page(2, null),
  });
  assert.deepEqual(items, ['{"id":1,"subject":null}', '{"id":2,"subject":null}']);
});

test("an API whose only page says that no next one follows gets no warning, but a mistyped path does", async (t) => {
  const site = await serveSite(t, { "/": json({ orders: [1], next: null }) });
  const codes = async (next) =>
    (await crawlSite(t, site, { seeds: [{ url: `${site.origin}/`, next }] })).status.warnings.map(({ code }) => code);
  assert.deepEqual([await codes("$.next"), await codes("$.nxet")], [[], ["rule-unmatched"]]);
});
