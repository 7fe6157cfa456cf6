// A host that has stopped answering is probed with a few URLs at a time, while the others are passed over.
// So a dead host costs a few timeouts, not one for each URL, and a short outage costs nothing.
import type { Answer, Failure } from "../../web/types.ts";
import type { FetchEntry } from "../stored/model.ts";
import { isFailure } from "./retries.ts";

/** An outage is this many requests in a row without an answer, over at least this long. */
const OUTAGE_FAILURES = 20;
const OUTAGE_MS = 5000;
const PROBES = 8;

export interface Health {
  failures: number;
  firstFailureAt?: number;
  outage?: { since: number; probedPass: number; nextProbeAt: number };
}

export function noteReply(health: Health, reply: Answer | Failure, now: number): void {
  if (!isFailure(reply) || reply.status !== undefined) {
    Object.assign(health, { failures: 0, firstFailureAt: undefined, outage: undefined });
  } else if (reply.transient && reply.reason !== "aborted") {
    health.firstFailureAt ??= now;
    const lasted = now - health.firstFailureAt;
    if (++health.failures >= OUTAGE_FAILURES && lasted >= OUTAGE_MS) {
      health.outage ??= { since: now, probedPass: 0, nextProbeAt: now + lasted };
    }
  }
}

/** How often an entry has been passed over in the present outage. */
export const passesOf = (entry: FetchEntry, { outage }: Health): number =>
  outage && entry.outage?.since === outage.since ? entry.outage.passes : 0;

/**
 * The entries to probe with: once for each pass through the queue, and otherwise so that probing takes
 * a third of the time at most. One has failed before, and the others lie far apart, in case only some pages fail.
 */
export function chooseProbes(entries: FetchEntry[], health: Health, concurrency: number, now: number): FetchEntry[] {
  const { outage } = health;
  if (!outage || !entries.length) return [];
  const pass = Math.max(...entries.map((entry) => passesOf(entry, health)));
  if (pass <= outage.probedPass && now < outage.nextProbeAt) return [];
  outage.probedPass = Math.max(outage.probedPass, pass);
  const count = Math.min(PROBES, Math.max(2, concurrency)) - 1;
  const spread = Array.from({ length: count }, (_, i) => entries.at(-1 - Math.floor((i * entries.length) / count)));
  return [...new Set([entries.find((entry) => entry.tries), ...spread])].filter((entry) => entry !== undefined);
}

export function noteProbed({ outage }: Health, startedAt: number, now: number): void {
  if (outage) outage.nextProbeAt = now + 2 * (now - startedAt);
}
