// What the state machine does for a running crawl, between its sleeps.
import type { Spec } from "../../spec/types.ts";
import { isOver } from "../rules/over.ts";
import { readDefinition } from "../stored/definition.ts";
import type { Ports } from "../stored/ports.ts";
import { getWebhook } from "../stored/webhook.ts";
import { sendRoot, sweep } from "./sweep.ts";

/** A crawl has stalled when nothing has settled for this long, beyond its own timeout and delay. */
export const STALL_MS = 120_000;
const MAX_STALL_MS = 3_600_000;
const MAX_WAIT_SECONDS = 30;

export interface Watch {
  run: string;
  pass: number;
  /** A tenth of the time to the next review. It grows with the crawl's age, since reviews cost state transitions. */
  waitSeconds: number;
  stalled: boolean;
  /** A sweep is half done: review again at once. */
  sweeping: boolean;
  sweptTo?: string;
  settles: number;
  /** When the last settle was noticed, or the last sweep ended. */
  quietSince: number;
  /** Sweeps since the last settle. Each doubles the wait for the next. */
  stalls: number;
}

function patienceMs({ timeout, delay }: Spec, stalls: number): number {
  const ownMs = (timeout + (typeof delay === "number" ? delay : delay[1])) * 1000;
  return ownMs + Math.min(MAX_STALL_MS, STALL_MS * 2 ** stalls);
}

/** Sends the root batch at first, sweeps on a stall, and ends a crawl that is past its deadline. */
export async function review(ports: Ports, last: Pick<Watch, "run" | "pass"> | Watch): Promise<Watch> {
  const { run, pass } = last;
  const store = ports.store(run);
  const now = ports.clock.now();
  const first = { waitSeconds: 1, sweeping: false, settles: 0, quietSince: now, stalls: 0 };
  const watch: Watch = { ...first, ...last, stalled: false };
  const counter = await store.counter();
  if (!counter || isOver(counter, pass)) return { ...watch, sweeping: false };
  const { spec, repeats, deadline = spec.deadline } = await readDefinition(ports.blobs, run);
  const age = (now - counter.startedAt) / 1000;
  if (age >= deadline) {
    await store.end("failed", pass, now);
    return { ...watch, sweeping: false };
  }
  if (!("settles" in last)) {
    // Copies it now, since the crawl that has it may be deleted before this one ends.
    if (repeats && spec.webhook) await getWebhook(ports.blobs, run);
    await sendRoot(ports, run, pass);
  }
  watch.waitSeconds = Math.max(1, Math.floor(Math.min(MAX_WAIT_SECONDS, age / 10, (deadline - age) / 10)));
  if (counter.settles !== watch.settles) Object.assign(watch, { settles: counter.settles, quietSince: now, stalls: 0 });
  if (!watch.sweeping && now - watch.quietSince >= patienceMs(spec, watch.stalls)) {
    Object.assign(watch, { stalled: true, sweeping: true, stalls: watch.stalls + 1 });
  }
  if (!watch.sweeping) return watch;
  const sweptTo = await sweep(ports, run, pass, "roll call", watch.sweptTo);
  return { ...watch, sweptTo, sweeping: sweptTo !== undefined, quietSince: ports.clock.now() };
}
