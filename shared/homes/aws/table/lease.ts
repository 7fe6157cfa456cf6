// A lease says that steps of a run may be writing. It guards nothing: it only tells a delete how long to wait.
import { randomUUID } from "node:crypto";
import type { Clock } from "../../../crawl/stored/ports.ts";
import { keys, LEASE } from "./layout.ts";
import type { Table } from "./table.ts";

export const LEASE_MS = 30_000;
const POLL_MS = 250;
/** AWS refuses the signature of a caller whose clock is off by more. */
const MAX_SKEW_MS = 15 * 60_000;

/** Taken before a step reads the counter, the lease is seen by whoever ends the crawl after that. */
export async function withLease(
  table: Table,
  run: string,
  onFault: (error: unknown) => void,
  work: (taken: Promise<unknown>) => Promise<unknown>,
): Promise<void> {
  const key = keys.lease(run, randomUUID());
  const hold = (): Promise<unknown> => table.put({ item: { ...key, until: Date.now() + LEASE_MS } });
  const taken = hold();
  let last = taken.catch(onFault);
  const heartbeat = setInterval(() => {
    last = last.then(hold).catch(onFault);
  }, LEASE_MS / 3);
  try {
    await work(taken);
  } finally {
    clearInterval(heartbeat);
    await last;
    await table.delete(key).catch(onFault);
  }
}

/**
 * Waits for the leases that are held now, until each is dropped or stops being renewed.
 * The caller's clock may be off, so a recent lease counts as dead only once it has been seen unchanged for its term.
 */
export async function awaitLeases(table: Table, run: string, clock: Clock): Promise<void> {
  const held = await table.query({ pk: run, where: "begins_with(sk, :lease)", values: { lease: LEASE } });
  let open = held
    .filter(({ until }) => Number(until) + MAX_SKEW_MS > clock.now())
    .map(({ pk, sk, until }) => ({ key: { pk, sk }, until, since: clock.now() }));
  while (open.length) {
    await clock.sleep(POLL_MS);
    const items = await table.getMany(open.map(({ key }) => key));
    open = open.flatMap((lease, index) => {
      const until = items[index]?.until;
      if (until === undefined) return [];
      if (until !== lease.until) return { ...lease, until, since: clock.now() };
      return clock.now() - lease.since < LEASE_MS ? lease : [];
    });
  }
}
