// The steps that judge the pages: pair them, follow the links of those in doubt, and judge those that had to wait.
import type { KnownPage } from "../../crawl/after/compared/known.ts";
import { Absent, type Trail } from "../../crawl/read/absent.ts";
import { StandIns } from "../../crawl/read/missed.ts";
import type { StoredPage } from "../../crawl/read/results.ts";
import { mapAhead } from "../../export/common/streams.ts";
import type { Pair } from "./change.ts";
import { type Comparison, type Line, partOf, type Step } from "./comparison.ts";
import { type Doubts, joinDoubts, noDoubts } from "./doubts.ts";
import { Pairing, type Settled, type Waiting } from "./pairs.ts";
import { leave, take, takeEach, takeIfLeft, takeInCommon } from "./shelf.ts";

const PAGES_AHEAD = 8;

/** `Settled` as plain data, a few numbers for each waiting page. */
interface Found {
  come: Trail;
  gone: Trail;
  looks: StandIns["looks"];
}

/** `busy` has the parts with pages that wait, or are to be remembered. */
interface Joined extends Found {
  busy: number[];
  round: number;
}

type Doubted = Record<"come" | "gone", Absent["doubted"]>;

const plain = ({ come, gone, standIns }: Settled): Found => ({
  come: come.trail,
  gone: gone.trail,
  looks: standIns.looks,
});
const revived = ({ come, gone, looks }: Found): Settled => ({
  come: new Absent(come),
  gone: new Absent(gone),
  standIns: new StandIns(looks),
});

async function* rowsOf({ changes }: Comparison, pairs: AsyncIterable<Pair>): AsyncGenerator<Line> {
  async function lineOf(pair: Pair): Promise<Line | undefined> {
    const change = await changes?.of(pair);
    if (!change || change === "unchanged") return undefined;
    const { key, record } = (pair.after ?? pair.before) as StoredPage;
    const { url, method, requestBody, sha256 } = record;
    const row = { url, ...(method && { method, requestBody }), change, ...(key !== url && { key }) };
    return { list: "pages", json: JSON.stringify(row), change, version: sha256 };
  }
  for await (const line of mapAhead(pairs, lineOf, PAGES_AHEAD)) if (line) yield line;
}

const pair: Step = {
  shares: async ({ parts }) => parts.length,
  async *run(comparison, share) {
    const [pairing, { older, newer }] = [new Pairing(comparison), partOf(comparison, share)];
    if (newer) yield* rowsOf(comparison, pairing.ofNewer(newer));
    if (older) await pairing.ofOlder(older);
    const { found, doubts, waiting, remembered } = pairing;
    const isBusy = waiting.length + remembered.length + doubts.inNewer.size + doubts.inOlder.size > 0;
    if (isBusy) await leave(comparison.shelf, `waiting-${share}`, { waiting, remembered, doubts });
    await leave(comparison.shelf, `found-${share}`, { ...plain(found), isBusy });
  },
};

async function joinFound({ shelf, parts }: Comparison): Promise<Joined> {
  const all = { come: new Absent(), gone: new Absent(), standIns: new StandIns() };
  const busy: number[] = [];
  let share = 0;
  for await (const found of takeEach<Found & { isBusy: boolean }>(shelf, "found", parts.length)) {
    if (!found) throw new Error("a part of the pages was not paired");
    all.come.join(found.come);
    all.gone.join(found.gone);
    all.standIns.join(found.looks);
    if (found.isBusy) busy.push(share);
    share++;
  }
  all.come.spread();
  all.gone.spread();
  return { ...plain(all), busy, round: 0 };
}

/** Adds what a round has doubted. Whether no further round can doubt more; undefined if this one is not done. */
async function joinRound({ shelf, parts }: Comparison, joined: Joined): Promise<boolean | undefined> {
  const all = revived(joined);
  for await (const doubted of takeEach<Doubted>(shelf, `doubted-${joined.round}`, parts.length)) {
    if (!doubted) return undefined;
    for (const side of ["come", "gone"] as const) for (const one of doubted[side]) all[side].doubt(...one);
  }
  joined.round++;
  all.come.spread();
  all.gone.spread();
  return all.come.doubted.length + all.gone.doubted.length === 0;
}

const follow: Step = {
  repeats: true,
  async shares(comparison) {
    const { shelf, parts } = comparison;
    const last = await takeIfLeft<Joined>(shelf, "round");
    const joined = last ?? (await joinFound(comparison));
    const isSettled = last && (await joinRound(comparison, joined));
    if (last && isSettled === undefined) return parts.length;
    const isOver = isSettled || !(joined.come.unlinked.size + joined.gone.unlinked.size);
    // Under a name of its own, which a late duplicate of an earlier round cannot replace.
    await leave(shelf, isOver ? "settled" : "round", joined);
    return isOver ? 0 : parts.length;
  },
  async run(comparison, share) {
    const joined = await takeInCommon<Joined>(comparison.shelf, "round");
    const [{ come, gone }, { older, newer }] = [revived(joined), partOf(comparison, share)];
    const [part, own, others] = newer ? [newer, come, gone] : [older as NonNullable<typeof older>, gone, come];
    if (joined.round === 0) await others.doubtSeen(part);
    await own.doubtBehind(part);
    const doubted: Doubted = { come: come.doubted, gone: gone.doubted };
    await leave(comparison.shelf, `doubted-${joined.round}-${share}`, doubted);
  },
};

const judgeWaiting: Step = {
  shares: async ({ shelf }) => (await takeInCommon<Joined>(shelf, "settled")).busy.length,
  async *run(comparison, share) {
    const { shelf } = comparison;
    const [joined, pairing] = [await takeInCommon<Joined>(shelf, "settled"), new Pairing(comparison)];
    const part = joined.busy[share];
    const left = await take<{ waiting: Waiting[]; remembered: KnownPage[]; doubts: Doubts }>(shelf, `waiting-${part}`);
    yield* rowsOf(comparison, pairing.ofWaiting(left.waiting, revived(joined)));
    joinDoubts(pairing.doubts, left.doubts);
    await leave(shelf, `remembered-${part}`, left.remembered.concat(pairing.remembered));
    await leave(shelf, `doubts-${share}`, pairing.doubts);
  },
};

export const PAGE_STEPS = [pair, follow, judgeWaiting];

/** Once those steps are done. */
export async function doubtsOfPages(comparison: Comparison): Promise<Doubts> {
  const all = noDoubts();
  for await (const doubts of takeEach<Doubts>(comparison.shelf, "doubts", await judgeWaiting.shares(comparison))) {
    if (!doubts) throw new Error("a part of the pages was not judged");
    joinDoubts(all, doubts);
  }
  return all;
}
