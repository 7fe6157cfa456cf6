// A lease says that steps of a run may be writing, and so tells a delete how long to wait. It is named after the
// messages in hand: if Lambda gives one event to two invocations, the second finds it taken and leaves the hosts alone.
import { randomUUID } from "node:crypto";
import type { Clock } from "../../../crawl/stored/ports.ts";
import { keys, LEASE } from "./layout.ts";
import type { Table } from "./table.ts";

export const LEASE_MS = 30_000;
const POLL_MS = 250;
/** AWS refuses the signature of a caller whose clock is off by more. */
const MAX_SKEW_MS = 15 * 60_000;

/**
 * Taken before a step reads the counter, the lease is seen by whoever ends the crawl after that.
 * `work` learns whether it is the first under this `name`. True if it was, and another came for the lease later.
 */
export async function withLease(
  table: Table,
  { run, name }: { run: string; name: string },
  onFault: (error: unknown) => void,
  work: (isFirst: Promise<boolean>) => Promise<unknown>,
): Promise<boolean> {
  const [key, holder] = [keys.lease(run, name), randomUUID()];
  const set = ["#until = :until", "holder = if_not_exists(holder, :holder)"];
  // `comers` counts the invocations that have come for the lease. A renewal adds none.
  const hold = async (comers: number): Promise<boolean> => {
    const values = { until: Date.now() + LEASE_MS, holder, comers };
    return (await table.update({ key, set, add: ["comers :comers"], values })).item?.holder === holder;
  };
  const isFirst = hold(1);
  let last = isFirst.catch(onFault);
  const heartbeat = setInterval(() => {
    last = last.then(() => hold(0)).catch(onFault);
  }, LEASE_MS / 3);
  try {
    await work(isFirst);
  } finally {
    clearInterval(heartbeat);
    await last;
  }
  const drop = (when: string): Promise<unknown> =>
    table.delete(key, { when, values: { holder, one: 1 } }).catch(onFault);
  if ((await isFirst.catch(() => true)) === false) return false;
  if (await drop("holder = :holder AND comers = :one")) return false;
  await drop("holder = :holder");
  return true;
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
