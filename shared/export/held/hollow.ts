// A page may answer 200 with something else than itself, in words that do not say so. An export takes it for one that failed.
import { unseenItems, unseenPages } from "../../crawl/after/compared/known.ts";
import { mayStandIn, paired } from "../../crawl/read/absent.ts";
import { isHollow, StandIns } from "../../crawl/read/missed.ts";
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import { DATA_MISSED } from "../../crawl/stored/model.ts";
import { missedMore } from "../../crawl/stored/rendering.ts";
import { isMissed } from "../../crawl/warnings/losses.ts";
import { SOFT_ERROR } from "../../extract/types.ts";
import type { Guard } from "../tables/guard.ts";
import { otherCrawls, previousAmong } from "./earlier.ts";

/**
 * Their keys: as the comparison with its baseline found them, or else by the latest crawl like it.
 * A page that may as well have been edited counts too if it gives no items, and those are what is exported.
 */
async function standInsOf(results: Results, isOfItems: boolean): Promise<Set<string>> {
  const { ports, crawl } = results;
  const [{ changes, counts, warnings }, keys] = [await results.status(), new Set<string>()];
  const isEmptied = async (page: StoredPage): Promise<boolean> =>
    isOfItems && page.record.outcome === "ok" && !(await results.itemsHash(page));
  // Without the warning, what failed was a tracker's or will not pass.
  const mayLackData = warnings.some(({ code }) => code === DATA_MISSED);
  const lacksData = (page: StoredPage, before: StoredPage): boolean =>
    mayLackData && before.rendering?.sha256 !== page.rendering?.sha256 && missedMore(page.rendering, before.rendering);
  if (changes) {
    const [unseen, doubted] = [await unseenPages(ports, crawl), new Set<string>()];
    for await (const { page } of isOfItems ? unseenItems(ports, crawl) : []) doubted.add(page);
    for await (const page of unseen.size + doubted.size ? results.pages() : []) {
      const before = unseen.get(page.key);
      const isDiverted =
        page.record.outcome === "redirect" && !isMissed(page.record) && before?.record.outcome === "ok";
      if (
        before
          ? isDiverted || isHollow(page, before) || lacksData(page, before)
          : doubted.has(page.key) && (await isEmptied(page))
      )
        keys.add(page.key);
    }
    return keys;
  }
  const other = previousAmong(await otherCrawls(results), results);
  const [hollow, standIns] = [[] as StoredPage[], new StandIns()];
  for await (const [page, before] of other ? paired(results.pages(), other) : []) {
    if (before && lacksData(page, before)) keys.add(page.key);
    if (!other || !before || !(await mayStandIn(other, results, page, before))) continue;
    hollow.push(page);
    standIns.add(page);
  }
  const isAlone = counts.ok === 1 && ((await other?.status())?.counts.ok ?? 0) > 1;
  for (const page of hollow) if (isAlone || standIns.has(page) || (await isEmptied(page))) keys.add(page.key);
  return keys;
}

function asFailed(results: Results, keys: Set<string>): Results {
  function shown<Page extends StoredPage | undefined>(page: Page): Page {
    if (!page || !keys.has(page.key)) return page;
    const { title: _title, sha256: _hash, location: _location, ...record } = page.record;
    return { ...page, body: undefined, record: { ...record, outcome: "failed", reason: SOFT_ERROR } };
  }
  return {
    ...results,
    within: (range) => asFailed(results.within(range), keys),
    find: async (...wanted) => shown(await results.find(...wanted)),
    lookup: async (wanted) => (await results.lookup(wanted)).map(shown),
    async *pages({ cursor, where = () => true } = {}) {
      for await (const page of results.pages({ cursor })) if (where(shown(page).record)) yield shown(page);
    },
    async *items(options) {
      for await (const item of results.items(options)) if (!keys.has(item.page)) yield item;
    },
    async *links(options) {
      for await (const links of results.links(options)) if (!keys.has(links.from.key)) yield links;
    },
  };
}

/** The same results, in which such pages have failed. Rejects if no other came. */
export async function withoutStandIns(results: Results, guard: Guard, what: string): Promise<Results> {
  const keys = await standInsOf(results, what === "items");
  const seen = keys.size ? asFailed(results, keys) : results;
  if (keys.size && (await seen.pages({ where: ({ outcome }) => outcome === "ok" }).next()).done) {
    guard.fail(
      `In place of its pages the crawl got only what ${[...keys][0]} shows, as from a site under maintenance.`,
    );
    await guard.check();
  }
  return seen;
}
