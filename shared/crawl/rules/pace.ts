// Finds the rate that a host allows. A refusal widens the gap between requests until one is accepted again. The gap
// then becomes what the host has accepted since the refusals before, and each accepted request narrows it a little.

export interface Pace {
  /** From one request's start to the next. */
  gapMs: number;
  /** A request that started before this tells nothing of the present gap. */
  changedAt: number;
  /** When the last refusals ended, and the requests accepted since. */
  since: number;
  accepted: number;
  /** The recent share of refusals. */
  share: number;
  /** Some sites refuse a few requests at any rate, and must not slow a crawl without end. */
  ceilingMs?: number;
  /** Refusals with nothing accepted in between. */
  streak?: { count: number; since: number; gapBefore: number; pages: number };
}

/** A host's replies before it first refused. Not stored, so that a host that never does costs no write. */
export interface Unpaced {
  since?: number;
  accepted: number;
}

export interface Refused {
  askedAt: number;
  now: number;
  /** No earlier request for this page was refused. */
  first: boolean;
  /** The wait that the host asked for, which is not part of its rate. */
  pauseMs: number;
  /** The gap that the spec and robots.txt demand in any case. */
  floorMs: number;
}

/** Begins the name of a tally of the milliseconds that a host held a crawl back. Its name follows. */
export const SLOWED = "slowed ";

const MIN_GAP_MS = 1;
const MAX_GAP_MS = 15_000;
/** After so many accepted requests in a row, the gap is nearly right. */
const NEAR = 8;
/** On the way to a limit, fewer than these are accepted between two refusals. */
const SETTLED = 3;
const NUDGE = 1.08;
const STRIDE = 1.25;
const LEAP = 2;
/** One nudge is undone in about 25 requests, so about 4% are refused at the limit. */
const SPEED_UP = 0.003;
const STEADY = 25;
const MAX_SPEED_UP = 0.04;
const SHARE_WEIGHT = 1 / 32;
const SURE_SHARE = 0.3;
const SURE_STREAK = 3;
/** How long to slow down for a host that accepts nothing. One that took many pages may be counting by the minute. */
const PATIENCE_MS = { short: 5000, long: 70_000 };
const MANY = 20;

function firstPace({ since, accepted }: Unpaced, { askedAt, floorMs }: Refused): Pace {
  const start = since ?? askedAt;
  // The mean of a few requests is mostly the wait for their links.
  const mean = Math.min((askedAt - start) / Math.max(1, accepted), accepted < NEAR ? 20 : 250);
  return { gapMs: Math.max(mean, floorMs, 2 * MIN_GAP_MS), changedAt: start, since: start, accepted, share: 0 };
}

/** `hopeful` while slowing down may yet get the request accepted. */
export function slowDown(
  known: Pace | undefined,
  unpaced: Unpaced,
  refused: Refused,
): { pace: Pace; hopeful: boolean } {
  const { askedAt, now, first, pauseMs, floorMs } = refused;
  const pace = known ?? firstPace(unpaced, refused);
  pace.share += SHARE_WEIGHT * (1 - pace.share);
  if (askedAt < pace.changedAt) return { pace, hopeful: true };

  pace.streak ??= { count: 0, since: now, gapBefore: pace.gapMs, pages: 0 };
  const { streak } = pace;
  streak.count++;
  if (first) streak.pages++;
  const patience = pace.accepted >= MANY && streak.pages >= SURE_STREAK ? "long" : "short";
  const hopeful = now - streak.since < PATIENCE_MS[patience];
  // Each such refusal costs a pause, so small steps towards a limit that is far off would be dear.
  const isDear = pauseMs > 0 && pace.accepted < NEAR;
  if (isDear) pace.ceilingMs = undefined;
  const factor = streak.count > 1 || isDear ? LEAP : pace.accepted >= NEAR ? NUDGE : STRIDE;
  pace.gapMs = hopeful ? Math.min(MAX_GAP_MS, Math.max(pace.gapMs, floorMs) * factor) : streak.gapBefore;
  if (hopeful) pace.changedAt = now;
  pace.since += pauseMs;
  return { pace, hopeful };
}

/** Undefined once the host needs no gap. */
export function speedUp(pace: Pace, askedAt: number): Pace | undefined {
  const { streak } = pace;
  pace.share *= 1 - SHARE_WEIGHT;
  pace.accepted++;
  if (askedAt < pace.changedAt) return pace;
  if (!streak) {
    // The longer all goes well, the likelier that the limit is far off.
    pace.gapMs *= 1 - Math.min(MAX_SPEED_UP, SPEED_UP * Math.max(1, 1 + (pace.accepted - STEADY) / 5));
    return pace.gapMs < MIN_GAP_MS ? undefined : pace;
  }
  const measured = (askedAt - pace.since) / pace.accepted;
  const found = Math.min(pace.gapMs, Math.max(streak.gapBefore * NUDGE, measured));
  const sure = streak.count >= SURE_STREAK || pace.share >= SURE_SHARE;
  // One that was set on the way to the limit could lie just below it, and hold the crawl there.
  const ceilingMs = (sure ? undefined : pace.ceilingMs) ?? (pace.accepted >= SETTLED ? 2 * found : undefined);
  return {
    gapMs: Math.min(found, ceilingMs ?? found),
    changedAt: pace.changedAt,
    since: askedAt,
    accepted: 0,
    share: pace.share,
    ceilingMs,
  };
}
