import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { readRules } from "../../cli/input/spec-input.ts";
import { scratchFolder } from "../support/cli.ts";
import { crawlSite } from "../support/local.ts";
import { serveSite } from "../support/site.ts";
import { exported } from "./fixtures.ts";

const list = (name, href, more = "") =>
  `<table><tr><th>Boat<th>2024<tr><td><a href=${href}>${name}</a><td>7</table>${more}`;
const SITE = {
  "/": list("Gull", "/old", '<a href="/?page=2">Next</a>'),
  "/?page=2": list("Tern", "/boat"),
  "/old": { status: 301, headers: { location: "/boat" } },
  "/boat": "<b>12</b>",
};

test("a table's headings are the columns, in their order", async (t) => {
  const site = await serveSite(t, SITE);
  const { results } = await crawlSite(t, site, {
    seeds: [{ url: site.origin, next: "auto", items: { type: "table" } }],
  });
  const { text } = await exported(results, "items", { format: "csv" });
  assert.equal(text, `Boat,2024,_url\r\nGull,7,${site.origin}/\r\nTern,7,${site.origin}/?page=2\r\n`);
});

test("a mended request runs on the stored pages, and hands its values down", async (t) => {
  const site = await serveSite(t, SITE);
  const seed = (name, more) => ({
    url: `${site.origin}/`,
    next: "auto",
    ...more,
    items: {
      type: "table",
      fields: { name, link: "a@href" },
      emit: false,
      then: [{ url: "{link}", items: { keep: ["name", "Boat"], fields: { fare: "b" } } }],
    },
  });
  const rowsOf = ({ rows }) => rows.map(({ name, Boat, fare }) => [name, Boat, fare]).sort();
  const { results } = await crawlSite(t, site, { seeds: [seed("h3")] });
  assert.deepEqual(rowsOf(await exported(results, "items")), [
    [null, "Gull", "12"],
    [null, "Tern", "12"],
  ]);
  assert.match((await exported(results, "items", { format: "csv" })).text, /^name,Boat,fare,_url\r\n/);

  const asked = site.log.length;
  const file = path.join(scratchFolder(t), "spec.json");
  const endless = { url: `${site.origin}/x/{n}`, for: { n: { from: 1, to: 1e9 } }, items: { fields: { a: "b" } } };
  writeFileSync(file, JSON.stringify({ seeds: [endless, seed("a", { headers: { Authorization: `$\{NOT_SET}` } })] }));
  const again = await exported(results, "items", await readRules(file));
  assert.deepEqual(rowsOf(again), [
    ["Gull", "Gull", "12"],
    ["Tern", "Tern", "12"],
  ]);
  assert.match(again.notices[0], /no answer to \d+ requests of the spec, first .*\/x\/1$/);
  assert.equal(site.log.length, asked);
});
