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

test("a new spec says what it lacks, and can come with names for the crawl's secrets", async (t) => {
  const site = await serveSite(t, { "*": "<ul><li><b>Hoe</b><li><b>Rake</b><li><b>Spade</b></ul>" });
  const seeds = [{ url: `${site.origin}/{n}`, for: { n: [1, 2] } }];
  const { results } = await crawlSite(t, site, { seeds, headers: { "x-key": "a-long-secret" } });
  const examples = [{ name: "Hoe" }];
  const [plain, whole] = [
    await learnStored(results, { examples }),
    await learnStored(results, { examples, reusable: true }),
  ];
  assert.match(plain.notes.join(), /requests.*leaves out headers/);
  assert.deepEqual([whole.notes, whole.lacksRequests], [plain.notes.slice(0, -1), true]);
  assert.match(whole.reusable.replace(plain.yaml, ""), /^headers:\s+x-key: "?\$\{HEADER_X_KEY\}"?\n$/);
});
