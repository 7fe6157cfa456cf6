// A page may answer 200 with something else than itself, in words that do not say so. An export takes it for one that failed.
import { unseenItems, unseenPages } from "../../crawl/after/compared/known.ts";
import { isDiverted, isTemporary, mayStandIn, numberOf, paired } from "../../crawl/read/absent.ts";
import { FEW_PAGES, isBlank, isHollow, PATIENCE_CRAWLS, StandIns } from "../../crawl/read/missed.ts";
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import { exists } from "../../crawl/rules/outcomes.ts";
import { DATA_MISSED } from "../../crawl/stored/model.ts";
import { missedMore } from "../../crawl/stored/rendering.ts";
import { isMissed } from "../../crawl/warnings/losses.ts";
import { SOFT_ERROR } from "../../extract/types.ts";
import type { Guard } from "../tables/guard.ts";
import { otherCrawls, previousAmong, unlessDeleted } from "./earlier.ts";

/** The signs by which a page of one crawl is doubted. */
interface Signs {
  /** It gives no items, and those are what is exported. That counts against a page that may as well have been edited. */
  isEmptied(page: StoredPage): Promise<boolean>;
  lacksData(page: StoredPage, before: StoredPage): boolean;
}

/** The keys of the stand-ins, as the comparison with its baseline found them. */
async function bySeries(results: Results, isOfItems: boolean, { isEmptied, lacksData }: Signs): Promise<Set<string>> {
  const { ports, crawl } = results;
  const [unseen, doubted, keys] = [await unseenPages(ports, crawl), new Set<string>(), new Set<string>()];
  for await (const { page } of isOfItems ? unseenItems(ports, crawl) : []) doubted.add(page);
  for await (const page of unseen.size + doubted.size ? results.pages() : []) {
    const before = unseen.get(page.key);
    const isSentAway = page.record.outcome === "redirect" && !isMissed(page.record) && before?.record.outcome === "ok";
    if (
      before
        ? isSentAway || isHollow(page, before) || lacksData(page, before)
        : doubted.has(page.key) && (await isEmptied(page))
    )
      keys.add(page.key);
  }
  return keys;
}

/** The numbers of the titles that several pages have, as the copies of a notice do. */
async function sharedTitles(results: Results): Promise<Set<number>> {
  const [all, shared] = [new Set<number>(), new Set<number>()];
  for await (const { record } of results.pages({ where: ({ outcome }) => outcome === "ok" })) {
    const title = numberOf(record.title ?? "");
    (all.has(title) ? shared : all).add(title);
  }
  return shared;
}

/** The same by the crawls before it. Last night may have been as bad, so a page in doubt is compared with older ones too. */
async function byEarlier(results: Results, { isEmptied, lacksData }: Signs): Promise<Set<string>> {
  const earlier = previousAmong(await otherCrawls(results), results).slice(0, PATIENCE_CRAWLS);
  const [keys, hollow, standIns] = [new Set<string>(), [] as StoredPage[], new StandIns()];
  if (!earlier.length) return keys;
  const isOnlyPage = (await results.status()).counts.ok === 1;
  const shared = earlier.length > 1 ? await sharedTitles(results) : new Set();
  const mayBeBad = ({ role, record, rendering }: StoredPage): boolean =>
    record.outcome === "ok"
      ? role === "sitemap" || isBlank(record) || Boolean(rendering?.missed) || shared.has(numberOf(record.title ?? ""))
      : isTemporary(record);
  /** They have looked like this before. What might be an edit or a removal is doubted only the first time. */
  const repeated = new WeakSet<StoredPage>();

  /** Gives the pages of which `other` cannot tell. */
  async function* judgeBy(other: Results, pages: AsyncIterable<StoredPage>): AsyncGenerator<StoredPage> {
    const had = isOnlyPage ? ((await unlessDeleted(other, () => other.status()))?.counts.ok ?? 0) : 0;
    for await (const [page, before] of paired(pages, other)) {
      if (!before || isMissed(before.record)) yield page;
      else if (lacksData(page, before)) keys.add(page.key);
      else if (await mayStandIn(other, results, page, before)) {
        if (had > 1) keys.add(page.key);
        hollow.push(page);
        standIns.add(page);
      } else if (await isDiverted(other, results, page, before)) {
        if (had > FEW_PAGES || !repeated.has(page)) keys.add(page.key);
      } else {
        if (before.record.outcome === page.record.outcome && before.record.title === page.record.title)
          repeated.add(page);
        if (isOnlyPage || mayBeBad(page) || mayBeBad(before)) yield page;
      }
    }
  }

  let open: AsyncIterable<StoredPage> = results.pages({ where: exists });
  for (const other of earlier) open = judgeBy(other, open);
  for await (const _ of open);
  for (const page of hollow)
    if (standIns.has(page) || (!repeated.has(page) && (await isEmptied(page)))) keys.add(page.key);
  return keys;
}

async function standInsOf(results: Results, isOfItems: boolean): Promise<Set<string>> {
  const { changes, warnings } = await results.status();
  // Without the warning, what failed was a tracker's or will not pass.
  const mayLackData = warnings.some(({ code }) => code === DATA_MISSED);
  const signs: Signs = {
    isEmptied: async (page) => isOfItems && page.record.outcome === "ok" && !(await results.itemsHash(page)),
    lacksData: ({ rendering }, before) =>
      mayLackData && before.rendering?.sha256 !== rendering?.sha256 && missedMore(rendering, before.rendering),
  };
  return changes ? bySeries(results, isOfItems, signs) : byEarlier(results, signs);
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
