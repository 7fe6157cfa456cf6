// A page may answer 200 with something else than itself, in words that do not say so. A sync takes it for one that failed.
import { unseenPages } from "../../crawl/after/compared/known.ts";
import { paired } from "../../crawl/read/absent.ts";
import { isHollow, StandIns } from "../../crawl/read/missed.ts";
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import { SOFT_ERROR } from "../../extract/types.ts";
import type { Guard } from "../tables/guard.ts";
import { otherCrawls } from "./earlier.ts";

/** Their keys: as the comparison with its baseline found them, or else by the latest crawl like it. */
async function standInsOf(results: Results): Promise<Set<string>> {
  const { changes, counts } = await results.status();
  const [hollow, standIns] = [[] as StoredPage[], new StandIns()];
  if (changes) {
    const unseen = await unseenPages(results.ports, results.crawl);
    for await (const page of unseen.size ? results.pages() : []) {
      const before = unseen.get(page.key);
      if (before && isHollow(page, before)) hollow.push(page);
    }
    return new Set(hollow.map(({ key }) => key));
  }
  const { other } =
    (await otherCrawls(results)).find(
      ({ other, isAkin }) => isAkin && other.crawl.createdAt < results.crawl.createdAt,
    ) ?? {};
  for await (const [page, before] of other ? paired(results.pages(), other) : []) {
    if (!before || !isHollow(page, before)) continue;
    hollow.push(page);
    standIns.add(page);
  }
  const isAlone = counts.ok === 1 && ((await other?.status())?.counts.ok ?? 0) > 1;
  return new Set(hollow.flatMap((page) => (isAlone || standIns.has(page) ? page.key : [])));
}

function asFailed(results: Results, keys: Set<string>): Results {
  function shown<Page extends StoredPage | undefined>(page: Page): Page {
    if (!page || !keys.has(page.key)) return page;
    const { title: _title, sha256: _hash, ...record } = page.record;
    return { ...page, body: undefined, record: { ...record, outcome: "failed", reason: SOFT_ERROR } };
  }
  return {
    ...results,
    within: (range) => asFailed(results.within(range), keys),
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
export async function withoutStandIns(results: Results, guard: Guard): Promise<Results> {
  const keys = await standInsOf(results);
  if (keys.size && keys.size === (await results.status()).counts.ok) {
    guard.fail(
      `In place of its pages the crawl got only what ${[...keys][0]} shows, as from a site under maintenance.`,
    );
    await guard.check();
  }
  return keys.size ? asFailed(results, keys) : results;
}
