import type { Host } from "../fetch/host.ts";
import { isLane } from "../rules/lanes.ts";
import type { Run } from "../run.ts";
import type { Wait } from "../stored/model.ts";
import { noteWait } from "../stored/waits.ts";

/** A note outlasts its wait by this much, so that none is missing between two steps. */
const SLACK_MS = 2000;

function reasonOf({ state, gapMs }: Host, now: number): Wait["reason"] | undefined {
  if ((state.pausedUntil ?? 0) > now) return "retry-after";
  if (state.health.outage) return "outage";
  if ((state.pace?.gapMs ?? 0) > gapMs) return "pace";
  if (!gapMs) return undefined;
  return state.crawlDelayMs === gapMs ? "crawl-delay" : "delay";
}

/** Notes why a host is slow, if it is, before a batch is put off `until` then, or before so many `urls` are asked for. */
export async function noteHostWait(
  { store, ports, budget }: Run,
  host: Host,
  { until, urls = 0 }: { until?: number; urls?: number },
): Promise<void> {
  const now = ports.clock.now();
  const reason = host.name && !isLane(host.name) ? reasonOf(host, now) : undefined;
  const ms = Math.min(budget.fetchMs, urls * Math.max(host.gapMs, host.state.pace?.gapMs ?? 0));
  if (!reason) return;
  if (reason === "retry-after") until = Math.max(until ?? 0, host.state.pausedUntil ?? 0);
  // A note is not worth a step, whose next call meets any fault of the store.
  await noteWait(store, { host: host.name, reason, until, expiresAt: (until ?? now + ms) + SLACK_MS }).catch(() => {});
}
