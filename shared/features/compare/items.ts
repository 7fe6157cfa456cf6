// Which items changed from one crawl to another.

import type { Known, KnownItem } from "../../crawl/after/compared/known.ts";
import { isCutShort, listName } from "../../crawl/read/missed.ts";
import type { Results } from "../../crawl/read/results.ts";
import { urlOfKey } from "../../crawl/stored/keys.ts";
import type { Status } from "../../crawl/stored/model.ts";
import { onlyPage, saysMaintenance } from "../../export/held/only-page.ts";
import { stringifyJson } from "../../spec/json.ts";
import { Buckets } from "./buckets.ts";
import type { Change } from "./change.ts";
import { differingFields, identifier, type Values, valuesOf, valuesText } from "./identity.ts";
import { type Doubts, MAX_UNSEEN_CRAWLS, PATIENCE_CRAWLS } from "./pairs.ts";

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

/** `crawls` is 0 in the newer crawl. */
function versionOf(line: string): Version {
  const [crawls = "", page = "", json = ""] = line.split("\t");
  return { json, values: valuesOf(json), pages: [page], crawls: Number(crawls) };
}

/** The versions of one item in the older crawl and in the newer, by their values. */
function byValues(versions: Version[]): [Map<string, Version>, Map<string, Version>] {
  const sides = [new Map<string, Version>(), new Map<string, Version>()] as const;
  for (const version of versions) {
    const [side, text] = [sides[version.crawls ? 0 : 1], valuesText(version.values)];
    if (!side.get(text)?.pages.push(...version.pages)) side.set(text, version);
  }
  return [...sides];
}

type Match = [old: Version | undefined, now: Version | undefined];

/** Pairs the versions that have one key: first those with the same values, then those of one page, then any. */
function matchesOf(versions: Version[]): Match[] {
  const [first, second] = versions as [Version, Version | undefined];
  if (!second) return [first.crawls ? [first, undefined] : [undefined, first]];
  if (versions.length === 2 && first.crawls && !second.crawls) return [[first, second]];
  const [olds, news] = byValues(versions);
  const byPage = new Map<string | undefined, Version[]>();
  for (const [text, old] of [...olds].reverse())
    if (!news.has(text) && !byPage.get(old.pages[0])?.push(old)) byPage.set(old.pages[0], [old]);
  const matches = [...news].map(([text, now]): Match => [olds.get(text) ?? byPage.get(now.pages[0])?.pop(), now]);
  const left = [...byPage.values()].flat();
  for (const match of matches) match[0] ??= left.pop();
  return matches.concat(left.reverse().map((old): Match => [old, undefined]));
}

/** For a crawl that got only a maintenance page: whether that hides a page's items. A page that gave some is no such thing. */
async function hiddenByMaintenance(newer: Results, { items }: Status): Promise<(page: string) => boolean> {
  const only = await onlyPage(newer);
  if (!only || !(await saysMaintenance(newer, only))) return () => false;
  const seen = new Set(items ? only.pages.map(({ key }) => key) : []);
  return (page) => !seen.has(page);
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
  /** By rule, for how many crawls one of its pages has been out of sight. An item may have moved there since. */
  const gaps = new Map<number, number>();
  const isWhole = !isCutShort(status);
  const isHidden = await hiddenByMaintenance(newer, status);
  const isOutOfSight = (page: string): boolean => doubts.inNewer.has(page);
  /** The older version of such a page stands in for it in the next comparison. */
  const isReplaced = (page: string): boolean => doubts.unseen.has(page);

  function noteGap(list: number, page: string): void {
    const crawls = doubts.inNewer.get(page);
    if (!crawls) return;
    doubts.lists.add(listName(urlOfKey(page)));
    if (crawls <= PATIENCE_CRAWLS) gaps.set(list, Math.max(crawls, gaps.get(list) ?? 0));
  }

  /** Within one paged list, it may also have slid on from one night's failed page to the next night's. */
  const mayHaveMoved = ({ pages, crawls }: Version, list: number): boolean =>
    !isWhole ||
    (gaps.get(list) ?? 0) >= crawls ||
    (crawls <= PATIENCE_CRAWLS && pages.some((page) => doubts.lists.has(listName(urlOfKey(page)))));

  function changeOf(old: Version | undefined, now: Version | undefined, list?: number): ItemDifference["change"] {
    if (now?.pages.every(isReplaced)) return "unknown";
    // Any item may lie in a damaged object.
    if ((!old && older.damage.length) || (!now && newer.damage.length)) return "unknown";
    if (now) return old ? "changed" : now.pages.every((page) => doubts.inOlder.has(page)) ? "unknown" : "new";
    const last = old as Version;
    if (last.crawls <= PATIENCE_CRAWLS && last.pages.every(isHidden)) return "unknown";
    return last.pages.some(isOutOfSight) || (list !== undefined && mayHaveMoved(last, list)) ? "unknown" : "gone";
  }

  function unseenOf({ json, pages, crawls }: Version): KnownItem | undefined {
    const page = pages.find(isOutOfSight) ?? (pages[0] as string);
    return crawls > MAX_UNSEEN_CRAWLS || doubts.forgotten.has(page) ? undefined : { json, page, unseen: crawls };
  }

  function judge([old, now]: Match): Verdict {
    const fields = old && now ? differingFields(old.values, now.values) : [];
    if (old && now && !fields.length) return { unseen: now.pages.every(isReplaced) ? unseenOf(old) : undefined };
    const { values, pages } = (now ?? old) as Version;
    const { key, list } = identify(values, pages[0] as string);
    const change = changeOf(old, now, list);
    const json = `{"change":"${change}","key":${stringifyJson(key)},"before":${old?.json ?? null},"after":${now?.json ?? null},"fields":${JSON.stringify(fields)}}`;
    return { row: { change, json }, unseen: old && change === "unknown" ? unseenOf(old) : undefined };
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
        const [first = "", second] = lines;
        if (lines.length === 2 && first[0] === "1" && second === `0${first.slice(1)}` && !doubts.unseen.size) continue;
        for (const verdict of matchesOf(lines.map(versionOf)).map(judge))
          if (verdict.row || verdict.unseen) yield verdict;
      }
    }
  } finally {
    await buckets.close();
  }
}
