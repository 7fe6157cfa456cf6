// Writes a pinned pack's results on their rows and offers its links. Every attempt comes to the same end.

import type { LRUCache } from "lru-cache";
import { roomOf } from "../rules/cap.ts";
import { Offers, offerFound, sitemapsEntry } from "../rules/offers.ts";
import { twinOf } from "../rules/twins.ts";
import type { Run } from "../run.ts";
import { urlOfKey } from "../stored/keys.ts";
import type { Claim, Counter, Entry, FetchEntry, Offer, Reach, Row } from "../stored/model.ts";
import type { Reopening } from "../stored/pack.ts";
import type { Store } from "../stored/ports.ts";
import { unlessDamaged } from "../stored/stash.ts";
import type { Committed } from "./commit.ts";
import { dropStaleItems, putItems } from "./stale-items.ts";

/**
 * The rows that a worker has met. It may be behind them, which costs a read. It is never ahead of them, which would
 * lose a link. A URL that had no row when the crawl was full is `turned-away` for good.
 */
export type Seen = LRUCache<string, Claim | "turned-away">;

export interface Published {
  /** New URLs, the nearest first. Each needs room under the cap. */
  claimed: FetchEntry[];
  /** Work on URLs that are taken on already. */
  others: Entry[];
  reopened: Reopening[];
  /** A new URL was turned away because the crawl is full. */
  turnedAway: boolean;
  edge: number;
}

/** Reads stay close to their puts, or steps that find the same URLs at once would all pay for putting them. */
const KEYS_A_TURN = 200;

const keysOf = (some: Offer[]): string[] => some.map(({ key }) => key);

/** Whether another batch has the URL in hand, at a reach that is as good. Only the row tells for which item. */
function isTaken(one: Offer, { rank, claimedBy, raisedBy }: Claim, batch: string): boolean {
  return !one.reach.join && rank >= one.reach.rank && claimedBy !== batch && raisedBy !== batch;
}

/** Leaves out what the store's cheap read shows to be taken. In a large crawl, that is most of the links. */
async function untaken(store: Store, seen: Seen, batch: string, some: Offer[]): Promise<Offer[]> {
  if (!store.claims) return some;
  const claims = await store.claims(keysOf(some));
  return some.filter((one, index) => {
    const claim = claims[index];
    if (claim) seen.set(one.key, claim);
    return !claim || !isTaken(one, claim, batch);
  });
}

/** The rows of the wanted URLs, claimed or raised where need be. Those that others have in hand are left out. */
async function offer(
  store: Store,
  seen: Seen,
  batch: string,
  all: Offer[],
  full: boolean,
): Promise<Map<Offer, Row | undefined>> {
  const rows = new Map<Offer, Row | undefined>();
  const wanted: Offer[] = [];
  for (const one of all) {
    const known = seen.get(one.key);
    if (known === "turned-away" && full) rows.set(one, undefined);
    else if (typeof known !== "object" || !isTaken(one, known, batch)) wanted.push(one);
  }
  const update = async (some: Offer[], call: (some: Offer[]) => Promise<(Row | undefined)[]>): Promise<void> => {
    const answers = some.length ? await call(some) : [];
    for (const [index, one] of some.entries()) rows.set(one, answers[index]);
  };
  const isAbsent = (one: Offer): boolean => !full && !rows.get(one);
  const isLower = (one: Offer): boolean => (rows.get(one)?.reach.rank ?? Infinity) < one.reach.rank;

  // A stale read is safe only where a conditional put follows for what it missed.
  const read = full ? "strong" : "stale";
  for (let start = 0; start < wanted.length; start += KEYS_A_TURN) {
    const turn = await untaken(store, seen, batch, wanted.slice(start, start + KEYS_A_TURN));
    await update(turn, (some) => store.rows(keysOf(some), read));
    await update(turn.filter(isAbsent), (some) => store.claim(some, batch));
    await update(turn.filter(isLower), (some) => store.raise(some, batch));
  }
  for (const [{ key }, row] of rows) {
    seen.set(key, row ? { rank: row.reach.rank, claimedBy: row.claimedBy, raisedBy: row.raisedBy } : "turned-away");
  }
  return rows;
}

/** As `offer`, but a request whose row is another item's is offered again as a twin. */
async function offerWithTwins(...[store, seen, batch, all, full]: Parameters<typeof offer>): ReturnType<typeof offer> {
  if (!all.some(({ reach }) => reach.join)) return offer(store, seen, batch, all, full);
  const firsts = new Map<string, Offer>();
  for (const one of all) if (!firsts.has(one.key)) firsts.set(one.key, one);
  const rows = await offer(store, seen, batch, [...firsts.values()], full);
  const twins = all.flatMap((one) => twinOf(one, rows.get(firsts.get(one.key) as Offer)) ?? []);
  return new Map([...rows, ...(await offer(store, seen, batch, twins, full))]);
}

export async function publish(run: Run, seen: Seen, { batch, pack }: Committed, counter: Counter): Promise<Published> {
  const { store, budget } = run;
  const { results, found, items, sequel } = pack;
  const records = results.map(({ key, entry, page, body, etag, lastModified, anchors }) => ({
    key,
    round: entry.round ?? 0,
    record: { batch, page, body, etag, lastModified, anchors },
  }));
  const reopenings = sequel.reopenings.map(({ key, round }) => ({ key, round }));
  const [reaches, reopens] = await Promise.all([
    records.length ? store.record(records) : [],
    reopenings.length ? store.reopen(reopenings, batch) : [],
    items.length && putItems(run, batch, items),
  ]);
  const reopened = sequel.reopenings.filter((_, index) => reopens[index]);
  for (const earlier of new Set(reopened.flatMap(({ itemsIn }) => itemsIn ?? [])))
    await unlessDamaged(dropStaleItems(run, earlier));
  const published: Published = { claimed: [], others: [], reopened, turnedAway: false, edge: 0 };
  // A row is reopened only after its batch has settled, so whatever a later attempt claimed would be lost.
  if (counter.state !== "running" || reaches.some((at) => !at)) return published;

  const offers = new Offers((sequel.offers ?? budget.offers) + sequel.wanted.length, sequel.wanted);
  const sitemaps = new Map<string, Entry>();
  for (const [index, result] of results.entries()) {
    const { key, entry } = result;
    const at = reaches[index] as Reach;
    if (entry.role === "check" && at.role !== "check") {
      published.others.push({ kind: "revisit", key });
      continue;
    }
    const page = { entry, found: found[index] ?? {}, at };
    const offset = offerFound(run, offers, page);
    if (offset !== undefined) published.others.push({ kind: "revisit", key, offset });
    // An image that turns out to be a page may yet be raised to the depth limit.
    if (at.depth <= 1 && page.found.links) published.edge++;
    const lookUp = sitemapsEntry(run, result, at);
    if (lookUp) sitemaps.set(JSON.stringify(lookUp), lookUp);
  }
  published.others.push(...sitemaps.values());

  const rows = await offerWithTwins(
    store,
    seen,
    batch,
    offers.list(),
    roomOf(run.spec, counter, run.pageCost).room === 0,
  );
  for (const [{ key, reach, extra }, row] of [...rows].sort(([a], [b]) => a.reach.hops - b.reach.hops)) {
    if (!row) published.turnedAway = true;
    else if (row.claimedBy === batch) {
      published.claimed.push({ kind: "fetch", url: urlOfKey(key), role: reach.role, depth: reach.depth, ...extra });
    } else if (row.raisedBy === batch && row.record) published.others.push({ kind: "revisit", key });
  }
  return published;
}
