// What keeps each share of the index's work small in a very large crawl.
import assert from "node:assert/strict";
import { test } from "node:test";
import { keyOf, nextRound, runShare } from "../../shared/crawl/after/run.ts";
import { jobRunOf } from "../../shared/crawl/control/jobs.ts";
import { job } from "../../shared/features/search/after-finish.ts";
import { PART_GROUPS } from "../../shared/features/search/format/layout.ts";
import { openIndex, searchIndex } from "../../shared/features/search/query/search.ts";
import { crawlSite } from "../support/local.ts";
import { serveSite } from "../support/site.ts";

test("no step of an index with a group for each page reads the whole log, or a list of all its groups", async (t) => {
  const count = PART_GROUPS + 20;
  // Each page leads only to the next, so each has a pack of its own.
  const pages = Array.from({ length: count }, (_, at) => [
    `/${at || ""}`,
    `<main><p>A boat with the number n${at}x. <a href="/${(at + 1) % count || ""}">Next</a></main>`,
  ]);
  const site = await serveSite(t, Object.fromEntries(pages));
  const { home, crawl } = await crawlSite(t, site, { depth: count, maxPages: count + 1 });
  const store = home.store(crawl.run);
  let [lines, names] = [0, []];
  const log = async (...range) => {
    const page = await store.log(...range);
    lines += page.length;
    return page;
  };
  const get = (key, range) => {
    names.push(key.replace(/.*\/(p\d+v\d+-)?/, ""));
    return home.blobs.get(key, range);
  };
  const ports = { ...home, store: () => ({ ...store, log }), blobs: { ...home.blobs, get } };
  const run = { ...(await jobRunOf(ports, crawl, "search")), job: { ...job, groupSize: { pages: 1, bytes: 1 } } };
  async function step(work) {
    [lines, names] = [0, []];
    const result = await work();
    assert.ok(lines < count, `${lines} lines of the log`);
    assert.ok(names.filter((name) => name.startsWith("groups-")).length <= 1);
    assert.ok(new Set(names.filter((name) => /^(?:group|terms)-/.test(name))).size <= PART_GROUPS);
    return result;
  }
  for (let round = await step(() => nextRound(run, 200)); round; round = await step(() => nextRound(run, 200, round)))
    for (let share = round.from; share < round.to; share++) await step(() => runShare(run, round.stage, share));

  const index = await openIndex(home.blobs, (name) => keyOf(run, name));
  assert.equal(index.pages, count);
  for (const at of [1, 99, 100, PART_GROUPS - 1, PART_GROUPS, count - 1])
    assert.equal((await searchIndex(index, `n${at}x`, 1))[0].url, `${site.origin}/${at}`);
  assert.equal((await index.family("boa")).find(({ term }) => term === "boat").passages, count);
  assert.ok(!(await home.blobs.get(keyOf(run, "manifest"))).includes(`"name":"${PART_GROUPS}-`));
});
