// Which items changed from one crawl to another.

import type { KnownItem } from "../../crawl/after/compared/known.ts";
import { isCutShort, listName, PATIENCE_CRAWLS } from "../../crawl/read/missed.ts";
import { urlOfKey } from "../../crawl/stored/keys.ts";
import { stringifyJson } from "../../spec/json.ts";
import type { Change } from "./change.ts";
import type { Comparison, Line } from "./comparison.ts";
import { type Doubts, MAX_UNSEEN_CRAWLS, markOf, NEWER, OLDER } from "./doubts.ts";
import { differingFields, identifier, type Values, valuesOf, valuesText } from "./identity.ts";

export interface ItemDifference<Item = Values> {
  change: Exclude<Change, "unchanged">;
  /** The value of the rule's `key`, or a list of them. Without a key, the page's URL or all the item's values. */
  key: unknown;
  before: Item | null;
  after: Item | null;
  /** The names of the fields that differ, where there are both. */
  fields: string[];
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

/** Gives the function that judges an item by all its lines. A row's JSON is text that keeps big integers exact. */
export function itemJudge({ newer, status }: Comparison, doubts: Doubts): (lines: string[]) => Line[] {
  const identify = identifier(newer.spec);
  const isWhole = !isCutShort(status);
  const isOutOfSight = (page: string): boolean => markOf(doubts.inNewer, page) > 0;
  /** The older version of such a page stands in for it in the next comparison. */
  const isReplaced = (page: string): boolean => markOf(doubts.unseen, page) > 0;

  /** Within one paged list, it may also have slid on from one night's failed page to the next night's. */
  const mayHaveMoved = ({ pages, crawls }: Version, list: number): boolean =>
    !isWhole ||
    (doubts.gaps.get(list) ?? 0) >= crawls ||
    (crawls <= PATIENCE_CRAWLS && pages.some((page) => markOf(doubts.lists, listName(urlOfKey(page)))));

  function changeOf(old: Version | undefined, now: Version | undefined, list?: number): ItemDifference["change"] {
    if (now?.pages.every(isReplaced)) return "unknown";
    // Any item may lie in a damaged object.
    if ((!old && doubts.damage.has(OLDER)) || (!now && doubts.damage.has(NEWER))) return "unknown";
    if (now) return old ? "changed" : now.pages.every((page) => markOf(doubts.inOlder, page)) ? "unknown" : "new";
    const last = old as Version;
    return last.pages.some(isOutOfSight) || (list !== undefined && mayHaveMoved(last, list)) ? "unknown" : "gone";
  }

  /** For the next crawl to be compared with. */
  function remember({ json, pages, crawls }: Version): Line[] {
    const page = pages.find(isOutOfSight) ?? (pages[0] as string);
    if (crawls > MAX_UNSEEN_CRAWLS || markOf(doubts.forgotten, page)) return [];
    return [{ list: "unseen-items", json: JSON.stringify({ json, page, unseen: crawls } satisfies KnownItem) }];
  }

  function judge([old, now]: Match): Line[] {
    const fields = old && now ? differingFields(old.values, now.values) : [];
    if (old && now && !fields.length) return now.pages.every(isReplaced) ? remember(old) : [];
    const { values, pages } = (now ?? old) as Version;
    const { key, list } = identify(values, pages[0] as string);
    const change = changeOf(old, now, list);
    const json = `{"change":"${change}","key":${stringifyJson(key)},"before":${old?.json ?? null},"after":${now?.json ?? null},"fields":${JSON.stringify(fields)}}`;
    return [{ list: "items", change, json }, ...(old && change === "unknown" ? remember(old) : [])];
  }

  return (lines) => {
    // Most items are where they were, and as they were.
    const [first = "", second] = lines;
    const isSame = lines.length === 2 && first[0] === "1" && second === `0${first.slice(1)}`;
    if (isSame && !isReplaced(first.slice(2, first.indexOf("\t", 2)))) return [];
    return matchesOf(lines.map(versionOf)).flatMap(judge);
  };
}
