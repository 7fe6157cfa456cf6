import assert from "node:assert/strict";
import { test } from "node:test";
import { learnStored } from "../../shared/service/learn-stored.ts";
import { crawlSite } from "../support/local.ts";
import { serveSite } from "../support/site.ts";

test("a stored page that a POST gave never becomes a plain seed", async (t) => {
  const site = await serveSite(t, { "*": "<ul><li><b>Hoe</b><li><b>Rake</b><li><b>Spade</b></ul>" });
  const learnFrom = async (seed) =>
    learnStored((await crawlSite(t, site, { seeds: [seed] })).results, { examples: [{ name: "Hoe" }] });
  await assert.rejects(
    learnFrom({ url: `${site.origin}/find`, form: { q: "tools" } }),
    /by POST: give learn the crawl's spec/,
  );
  assert.equal((await learnFrom(`${site.origin}/all`)).items.length, 3);
});
