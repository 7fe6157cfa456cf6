// Pairs the pages of two crawls by their records alone, and notes what either crawl could have missed.

import { isDeepStrictEqual } from "node:util";
import type { Known, KnownPage } from "../../crawl/after/compared/known.ts";
import {
  Absent,
  isDiverted,
  isSentToFailure,
  mayStandIn,
  numberOf,
  paired,
  soughtBy,
} from "../../crawl/read/absent.ts";
import { FEW_PAGES, hidesLinks, isCutShort, PATIENCE_CRAWLS, StandIns } from "../../crawl/read/missed.ts";
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import { exists, hasFailed, isGone } from "../../crawl/rules/outcomes.ts";
import { itemRules } from "../../spec/rules.ts";
import type { ExtractRule } from "../../spec/types.ts";
import { globMatcher } from "../../web/glob.ts";
import { changeByRecords, type Pair } from "./change.ts";
import type { Comparison } from "./comparison.ts";
import { crawlsUnseen, MAX_UNSEEN_CRAWLS, mark, missList, missPage, noDoubts } from "./doubts.ts";

/** A page that only the whole of the crawls can judge: one of them lacks it, or it may be a stand-in. */
export type Waiting = Pick<Pair, "before" | "after">;

/** What all shares together have found of the waiting pages. */
export interface Settled {
  come: Absent;
  gone: Absent;
  standIns: StandIns;
}

/** Stands for a page that was surely not there, so that it is `new` once it answers. */
const notThere = ({ key, batch, role, record: { url, method, requestBody, hops, parent } }: StoredPage): KnownPage => ({
  key,
  batch,
  role,
  record: { url, method, requestBody, hops, parent, outcome: "http-error", status: 404 },
});

/** It was out of sight, perhaps as the page to which others were sent, and is remembered as not there. */
const isAwaited = (before: KnownPage, after: StoredPage): boolean =>
  before.unseen !== undefined && isGone(before.record) && after.record.outcome === "ok";

const isRetitled = ({ record: old }: KnownPage, { record: now }: StoredPage): boolean =>
  old.outcome === "ok" && exists(now) && now.title !== old.title;

const tells = ({ record }: StoredPage): boolean => exists(record) || isGone(record);

/** The work of one share. Its fields are what it has found, besides the pairs that may differ. */
export class Pairing {
  readonly doubts = noDoubts();
  readonly found: Settled = { come: new Absent(), gone: new Absent(), standIns: new StandIns() };
  readonly waiting: Waiting[] = [];
  /** As they were last seen. */
  readonly remembered: KnownPage[] = [];
  readonly #of: Comparison;
  /** The rules that name their pages, by their places. */
  readonly #matchers: [number, (url: string) => boolean][];

  constructor(comparison: Comparison) {
    this.#of = comparison;
    const rules: ExtractRule[] = itemRules(comparison.newer.spec);
    this.#matchers = rules.flatMap(({ match }, place) => (match === undefined ? [] : [[place, globMatcher([match])]]));
  }

  #remember(page: KnownPage, most = MAX_UNSEEN_CRAWLS): void {
    const isKept = crawlsUnseen(page) <= most;
    mark(isKept ? this.doubts.unseen : this.doubts.forgotten, numberOf(page.key));
    if (isKept) this.remembered.push(page);
  }

  /** A rule's item may have moved to a failed page that had none before. */
  #noteFailure({ record: { url } }: StoredPage, crawls: number): void {
    for (const [place, matches] of this.#matchers)
      if (crawls <= PATIENCE_CRAWLS && matches(url)) mark(this.doubts.gaps, place, crawls);
  }

  /** Of a page that both crawls have. */
  #judge(before: KnownPage, after: StoredPage, isHidden: boolean): Pair[] {
    const change = isHidden ? "unknown" : changeByRecords(before, after);
    if (isHidden || hidesLinks(after, after.role, before)) {
      missPage(this.doubts, before);
      if (tells(before) && !tells(after)) this.#remember(before);
      // It does answer, and may do so in this way from now on.
      else if (tells(before) && change === "unknown") this.#remember(before, PATIENCE_CRAWLS);
      // Only to count the crawls in which it has failed.
      else if (hasFailed(before.record) && hasFailed(after.record)) this.#remember(before, Number.POSITIVE_INFINITY);
    }
    const hasSameWarning = after.record.warning !== undefined && after.record.warning === before.record.warning;
    if (hidesLinks(before, before.role, after) && !hasSameWarning) mark(this.doubts.inOlder, numberOf(after.key));
    // With the same bytes, only a page's items can differ.
    const isThere = exists(before.record) || exists(after.record);
    const matters = change === "unchanged" ? this.#of.status.items > 0 : change === "gone" || isThere;
    return matters ? [{ before, after, change, isHidden }] : [];
  }

  /** Outside a series, nothing remembers what lay behind a page that failed. */
  async #layBehindFailure({ record: { parent } }: StoredPage): Promise<boolean> {
    const [led] = parent && this.#of.newer.spec.since === undefined ? await this.#of.older.lookup([parent]) : [];
    return led !== undefined && hasFailed(led.record);
  }

  /** An outage and a removal look alike on their first night. The same on the next night is a removal. */
  async #isNewlyDiverted(before: KnownPage, after: StoredPage): Promise<boolean> {
    const { older, newer } = this.#of;
    if (!(await isDiverted(older, newer, after, before))) return false;
    return (await older.itself.lookup([after.key]))[0]?.record.outcome !== "redirect";
  }

  /** Whether the crawl got one page only, where the site had more than so many. */
  async #isAlone(most = 1): Promise<boolean> {
    const { older, status } = this.#of;
    return status.counts.ok === 1 && (await older.status()).counts.ok + older.unseenPages > most;
  }

  async *ofNewer(part: Results): AsyncGenerator<Pair> {
    const { older, newer, status } = this.#of;
    const { come, gone, standIns } = this.found;
    // A notice with its styles and logo may be as large as the page whose place it takes.
    const hasCollapsed = !status.limitedBy.length && (await this.#isAlone(FEW_PAGES));
    const olderIsWhole = !isCutShort(await older.status());
    for await (const [after, before] of paired(part.pages(), older)) {
      gone.see(before, after);
      if (hasFailed(after.record)) this.#noteFailure(after, crawlsUnseen(before));
      if (before) {
        come.see(after, before);
        const isLost = await isSentToFailure(newer, after, before);
        const isSuspect =
          (hasCollapsed && isRetitled(before, after)) || (await mayStandIn(older, newer, after, before));
        // It may have hidden something, even if it does not prove to be a stand-in.
        if (isLost || isSuspect) gone.hide(before);
        if (isSuspect) standIns.add(after);
        if (isSuspect || isAwaited(before, after)) {
          this.waiting.push({ before, after });
        } else if (await this.#isNewlyDiverted(before, after)) {
          gone.hide(before);
          missPage(this.doubts, before);
          // Outside a series, no later crawl would tell that the page has changed.
          yield* this.#judge(before, after, newer.spec.since !== undefined && isWithin(before, PATIENCE_CRAWLS));
        } else yield* this.#judge(before, after, isLost && isWithin(before, PATIENCE_CRAWLS));
      } else if (!isGone(after.record)) {
        if (hasFailed(after.record)) missList(this.doubts, after.record.url, 1);
        come.add(after, olderIsWhole);
        this.waiting.push({ after });
      } else if (await this.#layBehindFailure(after)) yield { after, change: "gone" };
    }
  }

  async ofOlder(part: Known): Promise<void> {
    const { older, newer, status } = this.#of;
    const isSought = soughtBy(older, newer, status);
    for await (const [before, after] of paired(part.pages(), newer)) {
      if (after) continue;
      this.found.come.see(undefined, before);
      this.found.gone.add(before, isSought(before));
      this.waiting.push({ before });
    }
  }

  async *ofWaiting(waiting: Waiting[], { come, gone, standIns }: Settled): AsyncGenerator<Pair> {
    const { older, newer } = this.#of;
    const hasSameSeeds = isDeepStrictEqual(older.spec.seeds, newer.spec.seeds);
    const isAlone = await this.#isAlone();
    for (const { before, after } of waiting) {
      const isTarget = after && (standIns.looks.get(after.record.url) ?? 0) > (isAlone ? 0 : 1);
      if (isTarget && isWithin(before, PATIENCE_CRAWLS)) this.#remember(before ?? notThere(after));
      else if (before && after && isAwaited(before, after)) yield* this.#judge(before, after, false);
      else if (before && after) {
        const isStandIn = (isAlone || standIns.has(after)) && isWithin(before, PATIENCE_CRAWLS);
        if (!isStandIn && !before.unseen) missPage(this.doubts, before);
        yield* this.#judge(before, after, isStandIn);
      } else if (after) {
        const isSure = come.isSure(after);
        if (!isSure) mark(this.doubts.inOlder, numberOf(after.key));
        if (exists(after.record)) yield { after, change: isSure ? "new" : "unknown" };
        else if (isSure && hasFailed(after.record)) this.#remember(notThere(after));
      } else if (before) {
        const isSure = gone.isSure(before);
        if (!isSure) {
          missPage(this.doubts, before);
          // The next crawl would take a request of an earlier spec for one of its own that is gone.
          this.#remember(before, before.key === before.record.url || hasSameSeeds ? MAX_UNSEEN_CRAWLS : 0);
        }
        if (exists(before.record) || (isSure && hasFailed(before.record)))
          yield { before, change: isSure ? "gone" : "unknown" };
      }
    }
  }
}

/** What has answered in the same way for longer is what the site now has, and is told as a change. */
const isWithin = (before: KnownPage | undefined, crawls: number): boolean => crawlsUnseen(before) <= crawls;
