// What a reply teaches of its host's pace, and whether its page gets another try.
import { slowDown, speedUp } from "../rules/pace.ts";
import { isLimited } from "../rules/rate-limit.ts";
import { backoffMs, isFailure, isTransient, type Reply, retryAfterMs } from "../rules/retries.ts";
import type { FetchEntry } from "../stored/model.ts";
import type { Host } from "./host.ts";
import type { Again } from "./record.ts";
import type { Visitor } from "./visitor.ts";

/** Past this, it is the page that is refused, and not the pace. */
const MAX_FREE_TRIES = 3;
/** One page's refusals never make up this share of the recent replies. With it, the pace is still being found. */
const MANY_REFUSED = 0.2;
/** One page that is always refused must not stop its host for so long, time after time. */
const LONG_PAUSE_MS = 5000;

/** True if the reply refused only the pace, which is no fault of the page. */
function learnPace(host: Host, entry: FetchEntry, reply: Reply, askedAt: number, now: number): boolean {
  if (isFailure(reply)) return false;
  const { state, unpaced, gate } = host;
  const limited = isLimited(reply);
  const first = !entry.tries && !entry.freeTries;
  if (!limited && reply.status !== 503) {
    // A page that has used a try has fewer left, so the limit is not probed with it.
    if (state.pace && (!entry.tries || state.pace.streak)) state.pace = speedUp(state.pace, askedAt);
    if (state.pace && entry.tries) state.relents = true;
    unpaced.since ??= askedAt;
    unpaced.accepted++;
    return false;
  }
  // A page that answers 503 again is more likely broken than asked for too soon, unless others have got through.
  if (!limited && !first && !state.relents) return false;
  const pauseMs = retryAfterMs(reply, now);
  const { pace, hopeful } = slowDown(state.pace, unpaced, { askedAt, now, first, pauseMs, floorMs: host.gapMs });
  state.pace = pace;
  gate.pauseUntil(askedAt + pace.gapMs);
  const freeTries = pauseMs > LONG_PAUSE_MS ? 1 : MAX_FREE_TRIES * (pace.share >= MANY_REFUSED ? 2 : 1);
  return limited && hopeful && (entry.freeTries ?? 0) < freeTries;
}

export function afterBackoff({ ports }: Pick<Visitor, "ports">, entry: FetchEntry, kind: "tries" | "freeTries"): Again {
  const count = (entry[kind] ?? 0) + 1;
  return { again: { ...entry, [kind]: count }, notBefore: ports.clock.now() + backoffMs(count, ports.random) };
}

/** Undefined if the reply is the page's last. */
export function anotherTry(
  { spec, ports }: Pick<Visitor, "spec" | "ports">,
  host: Host,
  entry: FetchEntry,
  { reply, askedAt }: { reply: Reply; askedAt: number },
): Again | undefined {
  if (isFailure(reply) && reply.reason === "aborted") return { again: entry };
  if (host.closure) return undefined;
  const isFree = learnPace(host, entry, reply, askedAt, ports.clock.now()) && spec.retries > 0;
  if (!isTransient(reply) || (!isFree && (entry.tries ?? 0) >= spec.retries)) return undefined;
  return afterBackoff({ ports }, entry, isFree ? "freeTries" : "tries");
}
