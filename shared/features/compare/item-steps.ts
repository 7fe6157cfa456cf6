// The steps that judge the items: sort those of both crawls by what identifies them, then judge a range of them.
import { listName, PATIENCE_CRAWLS } from "../../crawl/read/missed.ts";
import { urlOfKey } from "../../crawl/stored/keys.ts";
import { type Comparison, partOf, type Step } from "./comparison.ts";
import { type Doubts, joinDoubts, mark, markOf, missList, NEWER, noDoubts, OLDER } from "./doubts.ts";
import { identifier, valuesOf } from "./identity.ts";
import { itemJudge } from "./items.ts";
import { doubtsOfPages } from "./page-steps.ts";
import { gather, leave, Scatter, take, takeEach } from "./shelf.ts";

/** A slot is held as objects while it is judged, and a share's slots only packed. */
const ITEMS_A_SLOT = 4000;
const MAX_SLOTS = 4096;
const CHARS_A_SHARE = 32 * 2 ** 20;

interface Scattered {
  chunks: string[];
  chars: number;
  doubts: Doubts;
}

const slotsOf = ({ items }: Comparison): number => Math.min(MAX_SLOTS, Math.floor(items / ITEMS_A_SLOT) + 1);
const sharesOf = (comparison: Comparison, { chars }: Scattered): number =>
  Math.min(slotsOf(comparison), Math.ceil(chars / CHARS_A_SHARE));

const scatter: Step = {
  async shares(comparison) {
    await leave(comparison.shelf, "doubts", await doubtsOfPages(comparison));
    return comparison.items ? comparison.parts.length : 0;
  },
  async run(comparison, share) {
    const { shelf } = comparison;
    const { older, newer } = partOf(comparison, share);
    // The newer spec's rules go for both, so that a `key` works from the night on which it is added.
    const identify = identifier(comparison.newer.spec);
    const [out, doubts] = [new Scatter(shelf, `items-${share}`, slotsOf(comparison)), noDoubts()];
    for await (const { json, page } of newer?.items() ?? [])
      await out.add(identify(valuesOf(json), page).name, `0\t${page}\t${json}`);

    const { inNewer, lists } = older ? await take<Doubts>(shelf, "doubts") : doubts;
    /** The page has items of this rule, and it or another page of its list is out of sight. */
    function noteGap(list: number, page: string): void {
      const crawls = markOf(inNewer, page);
      if (crawls) missList(doubts, urlOfKey(page), crawls);
      for (const one of [crawls, markOf(lists, listName(urlOfKey(page)))])
        if (one && one <= PATIENCE_CRAWLS) mark(doubts.gaps, list, one);
    }
    let last: [list?: number, page?: string] = [];
    for await (const { json, page, unseen = 0 } of older?.knownItems() ?? []) {
      const { name, list } = identify(valuesOf(json), page);
      if (list !== undefined && (list !== last[0] || page !== last[1])) {
        noteGap(list, page);
        last = [list, page];
      }
      await out.add(name, `${unseen + 1}\t${page}\t${json}`);
    }
    await out.flush();
    if ((older ?? newer)?.damage.length) mark(doubts.damage, older ? OLDER : NEWER);
    await leave(shelf, `scattered-${share}`, { chunks: out.chunks, chars: out.chars, doubts } satisfies Scattered);
  },
};

const judge: Step = {
  async shares(comparison) {
    const { shelf, parts, items } = comparison;
    if (!items) return 0;
    const [doubts, chunks] = [await take<Doubts>(shelf, "doubts"), [] as string[][]];
    let chars = 0;
    for await (const one of takeEach<Scattered>(shelf, "scattered", parts.length)) {
      if (!one) throw new Error("a part of the items was not sorted");
      joinDoubts(doubts, one.doubts);
      chunks.push(one.chunks);
      chars += one.chars;
    }
    // An item's older lines come first.
    const newer = chunks.splice(0, parts.filter((part) => "newer" in part).length);
    const all: Scattered = { chunks: [...chunks, ...newer].flat(), chars, doubts };
    await leave(shelf, "scattered", all);
    return sharesOf(comparison, all);
  },
  async *run(comparison, share) {
    const all = await take<Scattered>(comparison.shelf, "scattered");
    const judgeItem = itemJudge(comparison, all.doubts);
    const edge = (one: number): number => Math.floor((one * slotsOf(comparison)) / sharesOf(comparison, all));
    for await (const groups of gather(comparison.shelf, all.chunks, edge(share), edge(share + 1)))
      for (const lines of groups.values()) for (const line of judgeItem(lines)) yield line;
  },
};

export const ITEM_STEPS = [scatter, judge];
