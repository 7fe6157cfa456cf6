// Which items changed from one crawl to another.
import { isCutShort } from "../../crawl/read/missed.ts";
import type { Results } from "../../crawl/read/results.ts";
import { urlOfKey } from "../../crawl/stored/keys.ts";
import type { Status } from "../../crawl/stored/model.ts";
import { stringifyJson } from "../../spec/json.ts";
import { Buckets } from "./buckets.ts";
import type { Change } from "./change.ts";
import { differingFields, identifier, type Values, valuesOf, valuesText } from "./identity.ts";
import type { Known, KnownItem } from "./known.ts";
import { type Doubts, listName, MAX_UNSEEN_CRAWLS, PATIENCE_CRAWLS } from "./pairs.ts";

export interface ItemDifference<Item = Values> {
  change: Exclude<Change, "unchanged">;
  /** The value of the rule's `key`, or a list of them. Without a key, the page's URL or all the item's values. */
  key: unknown;
  before: Item | null;
  after: Item | null;
  /** The names of the fields that differ, where there are both. */
  fields: string[];
}

/** What came of one item. */
export interface Verdict {
  /** `json` is an `ItemDifference`, as text that keeps big integers exact. */
  row?: { change: ItemDifference["change"]; json: string };
  /** For the next crawl to be compared with. */
  unseen?: KnownItem;
}

/** An item with all the pages that show it with these values. */
interface Version {
  json: string;
  values: Values;
  pages: string[];
  /** For how many crawls it has been out of sight, if this one has not seen it either. */
  crawls: number;
}

/** The versions of one item in the older crawl and in the newer, by their values. */
function versionsOf(lines: string[]): [Map<string, Version>, Map<string, Version>] {
  const sides = [new Map<string, Version>(), new Map<string, Version>()] as const;
  for (const line of lines) {
    const [crawls = "", page = "", json = ""] = line.split("\t");
    const values = valuesOf(json);
    const [side, text] = [sides[crawls === "0" ? 1 : 0], valuesText(values)];
    if (!side.get(text)?.pages.push(page)) side.set(text, { json, values, pages: [page], crawls: Number(crawls) });
  }
  return [...sides];
}

/** Items that share a key are paired within their page first. */
function* pairUp(olds: Version[], news: Version[]): Generator<[Version | undefined, Version | undefined]> {
  const byPage = new Map<string | undefined, Version[]>();
  for (const old of olds.toReversed()) if (!byPage.get(old.pages[0])?.push(old)) byPage.set(old.pages[0], [old]);
  const partners = news.map((now) => byPage.get(now.pages[0])?.pop());
  const left = [...byPage.values()].flat();
  for (const [at, now] of news.entries()) yield [partners[at] ?? left.pop(), now];
  for (const old of left.reverse()) yield [old, undefined];
}

/** `doubts` are those of the two crawls' pages, and `status` is that of the newer. */
export async function* diffItems(
  older: Known,
  newer: Results,
  status: Status,
  doubts: Doubts,
): AsyncGenerator<Verdict> {
  // The newer spec's rules go for both, so that a `key` works from the night on which it is added.
  const identify = identifier(newer.spec);
  /** By list, for how many crawls one of its pages has been out of sight. An item may have moved there since. */
  const gaps = new Map<number, number>();
  const isWhole = !isCutShort(status);
  const isOutOfSight = (page: string): boolean => doubts.inNewer.has(page);
  /** The older version of such a page stands in for it in the next comparison. */
  const isReplaced = (page: string): boolean => doubts.unseen.has(page);

  function noteGap(list: number, page: string): void {
    const crawls = doubts.inNewer.get(page) ?? (doubts.lists.size && doubts.lists.get(listName(urlOfKey(page))));
    if (crawls && crawls <= PATIENCE_CRAWLS) gaps.set(list, Math.max(crawls, gaps.get(list) ?? 0));
  }

  function changeOf(old: Version | undefined, now: Version | undefined, list?: number): ItemDifference["change"] {
    if (now?.pages.every(isReplaced)) return "unknown";
    if (now) return old ? "changed" : now.pages.every((page) => doubts.inOlder.has(page)) ? "unknown" : "new";
    const mayHaveMoved = list !== undefined && (!isWhole || (gaps.get(list) ?? 0) >= (old as Version).crawls);
    return mayHaveMoved || old?.pages.some(isOutOfSight) ? "unknown" : "gone";
  }

  function unseenOf({ json, pages, crawls }: Version): KnownItem | undefined {
    const page = pages.find(isOutOfSight) ?? (pages[0] as string);
    return crawls > MAX_UNSEEN_CRAWLS || doubts.forgotten.has(page) ? undefined : { json, page, unseen: crawls };
  }

  function* judge(lines: string[]): Generator<Verdict> {
    const [olds, news] = versionsOf(lines);
    for (const [text, old] of olds) {
      const now = news.get(text);
      if (!now) continue;
      if (now.pages.every(isReplaced)) yield { unseen: unseenOf(old) };
      olds.delete(text);
      news.delete(text);
    }
    for (const [old, now] of pairUp([...olds.values()], [...news.values()])) {
      const { values, pages } = (now ?? old) as Version;
      const { key, list } = identify(values, pages[0] as string);
      const change = changeOf(old, now, list);
      const fields = JSON.stringify(old && now ? differingFields(old.values, now.values) : []);
      const json = `{"change":"${change}","key":${stringifyJson(key)},"before":${old?.json ?? null},"after":${now?.json ?? null},"fields":${fields}}`;
      yield { row: { change, json }, unseen: old && change === "unknown" ? unseenOf(old) : undefined };
    }
  }

  const buckets = new Buckets((await older.status()).items + status.items);
  try {
    for await (const { json, page, unseen = 0 } of older.knownItems()) {
      const { name, list } = identify(valuesOf(json), page);
      if (list !== undefined) noteGap(list, page);
      await buckets.add(name, `${unseen + 1}\t${page}\t${json}`);
    }
    for await (const { json, page } of newer.items())
      await buckets.add(identify(valuesOf(json), page).name, `0\t${page}\t${json}`);
    for await (const groups of buckets.grouped()) {
      for (const lines of groups.values()) {
        // Most items are where they were, and as they were.
        const [first = "", second = ""] = lines;
        const isSame = lines.length === 2 && first[0] === "1" && second === `0${first.slice(1)}`;
        if (!isSame || (doubts.unseen.size && isReplaced(second.split("\t", 2)[1] as string))) yield* judge(lines);
      }
    }
  } finally {
    await buckets.close();
  }
}
