// Begins an attempt at a batch: waits for its host, notes the attempt, and gathers its entries.
import { type Host, loadHost } from "../fetch/host.ts";
import { isLane } from "../rules/lanes.ts";
import { randomId } from "../stored/keys.ts";
import { type Batch, canMerge, type Message } from "../stored/message.ts";
import type { Entry, PackRef } from "../stored/model.ts";
import { chooseAbsorbs, gather, nearestFirst, stepSizeOf } from "./absorb.ts";
import { type Committed, reload } from "./commit.ts";
import { noteHostWait } from "./waits.ts";
import type { OpenRun } from "./worker.ts";

export interface Deferral {
  deferUntil: number;
}

export interface Attempt {
  id: string;
  batch: string;
  pass: number;
  host: Host;
  entries: Entry[];
  /** The batches whose entries are among them. */
  absorbed: string[];
  /** Earlier attempts that were neither committed nor released. */
  deaths: number;
  /** A pinned pack that cannot be read, and so may be replaced. */
  damaged?: PackRef;
}

interface Delivery {
  signal?: AbortSignal;
  message: Batch;
  waiting: Message[];
  pass: number;
}

/** How soon to look again whether a lane's worker has let go of the host. */
const HELD_POLL_MS = 5000;

/**
 * Runs `work` as one attempt, which counts as a death unless it commits, defers or throws.
 * Undefined if the batch is no longer this step's to do.
 */
export async function begin(
  { run, visitor, overlap }: OpenRun,
  { message, waiting, pass, signal }: Delivery,
  work: (attempt: Attempt) => Promise<Committed | "idle" | undefined>,
): Promise<Committed | Deferral | undefined> {
  const { store, ports, budget } = run;
  const { clock } = ports;
  const { batch } = message;
  const load = (): Promise<Host> => loadHost(visitor, message.host, pass);
  const held = overlap?.hold(run.id, message.host, load);
  let id: string | undefined;
  try {
    const host = await (held?.host ?? load());
    const { heldUntil = 0 } = host.state;
    // With an overlap, this is the worker that holds it.
    if (heldUntil > clock.now() && !overlap) return { deferUntil: Math.min(heldUntil, clock.now() + HELD_POLL_MS) };
    // Its lane has stored this, unless a rival there overwrote it.
    if (run.lanes && message.host && !isLane(message.host)) host.state.apart = true;
    // Requests that are in flight already need no turn at the gate.
    const notBefore = message.kind === "in-flight" ? 0 : Math.max(message.notBefore ?? 0, host.gate.nextAt);
    const wait = notBefore - clock.now();
    const defer = async (until: number): Promise<Deferral> => {
      await noteHostWait(run, host, { until });
      return { deferUntil: until };
    };
    if (wait > budget.waitMs) return await defer(notBefore);
    if (wait > 0) await clock.sleep(wait, signal);

    id = randomId(ports.random, 10);
    const state = await store.begin(batch, id, chooseAbsorbs(message, waiting, stepSizeOf(run, host), clock.now()));
    if (state.absorbedBy) return undefined;
    const pinned = state.pack && (await reload(run, batch, state.pack));
    if (pinned) return pinned;
    const { entries: all, absorbed } = await gather(run, message, waiting, state.absorbs);
    const entries = budget.window && all.length > host.batchSize && canMerge(message) ? nearestFirst(all) : all;
    await noteHostWait(run, host, { urls: entries.length });
    const deaths = state.attempts.filter((other) => other !== id).length;
    const committed = await work({ id, batch, pass, host, entries, absorbed, deaths, damaged: state.pack });
    if (committed === "idle") {
      await store.release(batch, id);
      return await defer(Math.max(host.gate.nextAt, clock.now()));
    }
    // The local queue holds such a batch back by itself, so no attempt would note it.
    const until = Math.max(0, ...(committed?.pack.sequel.leftovers ?? []).map(({ notBefore = 0 }) => notBefore));
    if (until - clock.now() > budget.waitMs) await noteHostWait(run, host, { until });
    return committed;
  } catch (error) {
    // An error that was caught is no death, and must not get a page blamed.
    if (id) await store.release(batch, id).catch(() => {});
    throw error;
  } finally {
    held?.letGo();
  }
}
