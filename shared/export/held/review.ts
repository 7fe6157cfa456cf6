// Compares a crawl with what its target holds: whether it may replace that, and what a sync removes.
import { listOf } from "../../crawl/read/missed.ts";
import type { Results } from "../../crawl/read/results.ts";
import { UNCONFIRMED_COOKIES } from "../../crawl/stored/model.ts";
import { describe } from "../../crawl/warnings/losses.ts";
import { SOFT_ERROR } from "../../extract/types.ts";
import { counted, formatCount } from "../../words.ts";
import type { Guard } from "../tables/guard.ts";
import type { Verdict } from "./earlier.ts";
import { type Fates, type Holder, judgeHeld } from "./fates.ts";
import { standIn } from "./stand-in.ts";

/** A smaller site may well lose most of its pages from one night to the next. */
const MANY_PAGES = 20;
/** On a large site some page fails each night, and now and then another lies behind it. */
const HIDDEN_SHARE = 0.01;
const LOST_SHARE = 0.1;

export interface Review extends Guard {
  /** Those that are written: one of the two below. */
  results: Results;
  answered: Results;
  /** The same, in which pages that seem to stand in for others have failed. */
  reviewed: Results;
  sync?: boolean;
  notice(text: string): void;
}

/** The verdicts on the pages that were read before, and that this crawl answers for. */
function countable({ verdicts, neverRead }: Fates): Verdict[] {
  const found: Verdict[] = [];
  for (const [id, verdict] of verdicts) if (verdict.fate !== "outside" && !neverRead.has(id)) found.push(verdict);
  return found;
}

/** Whether failures cost a part of the site, and not a stray page. */
function costsMuch({ verdicts, neverRead, rows }: Fates): boolean {
  let [all, lost] = [rows.present, 0];
  for (const [id, { fate, behind }] of verdicts) {
    const count = fate === "outside" || neverRead.has(id) ? 0 : (rows.several.get(id) ?? 1);
    [all, lost] = [all + count, lost + (behind ? count : 0)];
  }
  return lost > all * (lost > 1 ? LOST_SHARE : 0.5);
}

/** In words, if over half of many pages would go. `others` go besides those that are gone. */
function mostGone(fates: Fates, others: string[]): string | undefined {
  const verdicts = countable(fates);
  const lost = [...verdicts.filter(({ fate }) => fate === "gone").map(({ url }) => url), ...others];
  const all = verdicts.length + fates.present.size;
  if (all < MANY_PAGES || lost.length <= all / 2) return undefined;
  return `It would lose ${formatCount(lost.length)} of its ${counted(all, "page")}, such as ${lost[0]}.`;
}

/** In words, if a file would lose more to the crawl's failures than a few single pages. */
async function lostToFailures(results: Results, fates: Fates): Promise<string | undefined> {
  const verdicts = countable(fates);
  const all = verdicts.length + fates.present.size;
  const missed = verdicts.flatMap(({ behind, ...verdict }) => (behind ? [{ ...verdict, behind }] : []));
  const hidden = missed.filter(({ url, behind }) => url !== behind);
  const cause =
    missed.find(({ url, behind, inList }) => inList || (url !== behind && listOf(url) === listOf(behind))) ??
    (hidden.length >= all * HIDDEN_SHARE ? hidden[0] : undefined) ??
    (costsMuch(fates) ? missed[0] : undefined);
  if (!cause) return undefined;
  const page = (await results.find(cause.behind))?.record;
  const lost = `${formatCount(missed.length)} of its ${counted(all, "page")}`;
  const hint = page?.reason === SOFT_ERROR ? " It came without its content, as from a site under maintenance." : "";
  return `It would lose ${lost}, since the crawl missed ${page ? describe({ page }) : cause.behind}.${hint}`;
}

export async function refuse(guard: Guard, reason: string | undefined): Promise<void> {
  if (reason === undefined || !guard.protects) return;
  guard.fail(reason);
  await guard.check();
}

/** In words, if the whole crawl may have got a guest's view or a notice in place of what the target holds. */
async function unlikeTheSite({ answered }: Review, holder: Holder): Promise<string | undefined> {
  const warning = (await answered.status()).warnings.find(({ code }) => code === UNCONFIRMED_COOKIES.alike);
  return warning ? `${warning.message} ${warning.remedy}` : standIn(answered, holder);
}

/** For a file, which is replaced whole. */
export async function reviewFile(review: Review, holder: Holder): Promise<void> {
  if (!review.protects) return;
  await refuse(review, await unlikeTheSite(review, holder));
  const fates = await judgeHeld(review.reviewed, holder);
  const failed = countable(fates).flatMap(({ url, behind }) => (behind ? [url] : []));
  await refuse(review, (await lostToFailures(review.reviewed, fates)) ?? mostGone(fates, failed));
}

export interface Removal {
  /** Whether the rows or files of this page are to go. */
  isGone(id: string): boolean;
  /** Whether the target has something of this page, which the crawl could have missed. */
  isMissed(id: string): boolean;
  /** Whether the target has something of this page, which the crawl got. */
  holds(id: string): boolean;
  /** Rejects if too much would go, with these pages that no longer give any row. */
  check(emptied: string[]): Promise<void>;
}

/** For a table or a folder, which keeps what the crawl lacks unless it is synced. */
export async function reviewStore(review: Review, holder: Holder): Promise<Removal | undefined> {
  const { results, sync, protects, notice } = review;
  if (protects) await refuse(review, await unlikeTheSite(review, holder));
  if (!sync) return undefined;
  if (!review.isSound()) return void notice("No page is removed, since the crawl is not good.");
  const fates = await judgeHeld(results, holder);
  const check = (emptied: string[]): Promise<void> => refuse(review, mostGone(fates, emptied));
  await check([]);
  const missed = countable(fates).filter(({ fate }) => fate === "missed");
  if (missed[0])
    notice(`Kept ${counted(missed.length, "page")} that the crawl could have missed, such as ${missed[0].url}`);
  return {
    isGone: (id) => fates.verdicts.get(id)?.fate === "gone" && review.isSound(),
    isMissed: (id) => fates.verdicts.get(id)?.fate === "missed",
    holds: (id) => fates.present.has(id),
    check,
  };
}
