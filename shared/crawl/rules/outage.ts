import type { FetchEntry, Refusal } from "../stored/model.ts";
import { backoffMs, isFailure, type Reply } from "./retries.ts";

/** An outage is this many requests in a row without an answer, over at least this long. */
const OUTAGE_FAILURES = 20;
const OUTAGE_MS = 5000;
const PROBES = 8;

export interface Health {
  /** It has answered this crawl, so its name exists, whatever a look-up says. */
  answered?: true;
  failures: number;
  firstFailureAt?: number;
  outage?: { since: number; probedPass: number; nextProbeAt: number };
}

export function noteReply(health: Health, reply: Reply, now: number): void {
  if (!isFailure(reply) || reply.status !== undefined) {
    Object.assign(health, { answered: true, failures: 0, firstFailureAt: undefined, outage: undefined });
  } else if (reply.transient && reply.reason !== "aborted") {
    health.firstFailureAt ??= now;
    const lasted = now - health.firstFailureAt;
    if (++health.failures >= OUTAGE_FAILURES && lasted >= OUTAGE_MS) {
      health.outage ??= { since: now, probedPass: 0, nextProbeAt: now + lasted };
    }
  }
}

/** How often an entry has been postponed in the present outage. */
const postponementsOf = (entry: FetchEntry, { outage }: Health): number =>
  outage && entry.outage?.since === outage.since ? entry.outage.passes : 0;

/**
 * The entries to probe with: once for each trip through the queue, and otherwise so that probing takes
 * a third of the time at most. One has failed before, and the others lie far apart, in case only some pages fail.
 */
export function chooseProbes(entries: FetchEntry[], health: Health, concurrency: number, now: number): FetchEntry[] {
  const { outage } = health;
  if (!outage || !entries.length) return [];
  const trip = Math.max(...entries.map((entry) => postponementsOf(entry, health)));
  if (trip <= outage.probedPass && now < outage.nextProbeAt) return [];
  outage.probedPass = Math.max(outage.probedPass, trip);
  const count = Math.min(PROBES, Math.max(2, concurrency)) - 1;
  const spread = Array.from({ length: count }, (_, i) => entries.at(-1 - Math.floor((i * entries.length) / count)));
  return [...new Set([entries.find((entry) => entry.tries), ...spread])].filter((entry) => entry !== undefined);
}

export function noteProbed({ outage }: Health, startedAt: number, now: number): void {
  if (outage) outage.nextProbeAt = now + 2 * (now - startedAt);
}

/** In an outage, being postponed counts like a failed try. */
export function postpone(
  entry: FetchEntry,
  health: Health,
  retries: number,
  random: () => number,
): { refusal: Refusal } | { again: FetchEntry; waitMs: number } {
  const times = postponementsOf(entry, health) + 1;
  if (times > Math.max(1, retries)) {
    const detail = `the host answered none of its last ${health.failures} requests`;
    return { refusal: { outcome: "failed", reason: "host-down", detail, retryable: true } };
  }
  const outage = { since: health.outage?.since ?? 0, passes: times };
  return { again: { ...entry, outage }, waitMs: backoffMs(times + 2, random) };
}
