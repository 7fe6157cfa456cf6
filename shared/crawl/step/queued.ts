// A step as a worker behind a shared queue runs it. There a message may also be a lane's, or a sweep's roll call.
import type { Host } from "../fetch/host.ts";
import { isLane } from "../rules/lanes.ts";
import { type Child, isDone, messagesOf } from "../rules/plan.ts";
import { readAhead } from "../stored/log.ts";
import type { Batch, Message, RollCall } from "../stored/message.ts";
import type { Ports } from "../stored/ports.ts";
import { unstash } from "../stored/stash.ts";
import { fetchBatch } from "./batch.ts";
import { Lane } from "./lane.ts";
import { Load } from "./load.ts";
import { type FetchStage, type StepOptions, type StepResult, step } from "./step.ts";
import type { Worker } from "./worker.ts";

export interface QueuedOptions extends StepOptions {
  /** Takes the steps of a lane's late hosts, which outlast its own. The worker must live until they have ended. */
  onLate(records: Promise<number>): void;
}

export async function queuedStep(
  worker: Worker,
  message: Message,
  waiting: Message[],
  options: QueuedOptions,
): Promise<StepResult> {
  if (message.kind === "roll-call") return answerRollCall(worker.ports, message);
  if (!isLane(message.host)) return step(worker, message, waiting, options);
  let lane: Lane | undefined;
  let sent: Batch[] = [];
  const fetch: FetchStage = (open, { entries, pass }) => {
    const budget = open.run.budget;
    if (!("urls" in budget)) throw new Error("this worker has no budget for lanes");
    lane = new Lane(open, budget, pass);
    return lane.fetch(message.host, entries, options.signal);
  };
  try {
    const result = await step(worker, message, waiting, { ...options, fetch });
    if ("sent" in result) sent = result.sent;
    return result;
  } finally {
    if (lane?.late.length) options.onLate(finishLate(worker, lane, sent));
    else lane?.end();
  }
}

/** Runs the batches that were planned for the requests in flight. Their messages then find them done. */
async function finishLate(worker: Worker, lane: Lane, sent: Batch[]): Promise<number> {
  const { overlap } = lane;
  const holder: Worker = { ...worker, open: async (run) => ({ ...(await worker.open(run)), overlap }) };
  // It takes answers, and starts no request.
  const fetch: FetchStage = (open, { host, entries }) =>
    fetchBatch(open, host, entries, { shared: { load: new Load(open.run.budget), stop: AbortSignal.abort() } });
  let records = 0;
  async function finishHost(host: Host): Promise<void> {
    try {
      for (const message of sent.filter((each) => each.kind === "in-flight" && each.host === host.name)) {
        const result = await step(holder, message, [], { fetch });
        if ("records" in result) records += result.records;
      }
    } finally {
      await Promise.allSettled([overlap.abort(host), ...host.asking.values()]);
      const { heldUntil = 0 } = host.state;
      host.state.heldUntil = undefined;
      // Past that time, the host may be another worker's.
      if (worker.ports.clock.now() < heldUntil) await host.save();
    }
  }
  const failure = (await Promise.allSettled(lane.late.map(finishHost))).find((one) => one.status === "rejected");
  lane.end();
  if (failure) throw failure.reason;
  return records;
}

/** The queue keeps a group's order, so a batch that is not done when its roll call arrives was lost. */
async function answerRollCall(ports: Ports, { run, batch, rollCall }: RollCall): Promise<StepResult> {
  const store = ports.store(run);
  const lostOf = async ([parent, ids]: [string, string[]]): Promise<Batch[]> => {
    const [state, ...states] = await store.batches([parent, ...ids]);
    const lost = new Set(ids.filter((_, index) => !isDone(states[index])));
    if (!state?.plan || !lost.size) return [];
    return messagesOf(run, parent, await unstash<Child[]>(ports.blobs, state.plan)).filter((one) =>
      lost.has(one.batch),
    );
  };
  if ((await store.counter())?.state === "running") {
    for await (const lost of readAhead(Object.entries(rollCall), 8, lostOf))
      if (lost.length) await ports.queue.send(lost);
  }
  return { done: [batch], records: 0, sent: [] };
}
