// A step as a worker behind a shared queue runs it. There a message may also be a lane's, or a sweep's roll call.
import { isDeepStrictEqual } from "node:util";
import { isLane } from "../rules/lanes.ts";
import { type Child, isDone, isInFlight, messagesOf } from "../rules/plan.ts";
import { readAhead } from "../stored/log.ts";
import type { Message } from "../stored/model.ts";
import type { Ports } from "../stored/ports.ts";
import { unstash } from "../stored/stash.ts";
import { Lane, type LateHost } from "./lane.ts";
import { type FetchStage, type StepOptions, type StepResult, step } from "./step.ts";
import type { Worker } from "./worker.ts";

export interface QueuedOptions extends StepOptions {
  /** Takes the step of a late host, which outlasts its lane's. The worker must live until it has ended. */
  onLate(records: Promise<number>): void;
}

export async function queuedStep(
  worker: Worker,
  message: Message,
  waiting: Message[],
  options: QueuedOptions,
): Promise<StepResult> {
  if (message.rollCall) return answerRollCall(worker.ports, message);
  if (!isLane(message.host)) return step(worker, message, waiting, options);
  let lane: Lane | undefined;
  let sent: Message[] = [];
  const fetch: FetchStage = (open, { entries, pass }) => {
    const budget = open.run.budget;
    if (!("urls" in budget)) throw new Error("this worker has no budget for lanes");
    lane = new Lane(open, budget, pass);
    return lane.fetch(entries, options.signal);
  };
  try {
    const result = await step(worker, message, waiting, { ...options, fetch });
    if ("sent" in result) sent = result.sent;
    return result;
  } finally {
    for (const late of lane?.late ?? []) options.onLate(finishLate(worker, late, sent));
  }
}

/** Commits a late host's answers as the batch that was planned for them. The message of that batch then finds it done. */
async function finishLate(worker: Worker, late: LateHost, sent: Message[]): Promise<number> {
  const { host, entries, fetched } = late;
  const message = sent.find((each) => isInFlight(each) && isDeepStrictEqual(each.entries, entries));
  try {
    const result = message && (await step(worker, message, [], { fetch: () => fetched, holdsHost: true }));
    return result && "records" in result ? result.records : 0;
  } finally {
    if (!message) late.abort();
    await fetched.catch(() => {});
    const { heldUntil = 0 } = host.state;
    host.state.heldUntil = undefined;
    // Past that time, the host may be another worker's.
    if (worker.ports.clock.now() < heldUntil) await host.save();
  }
}

/** The queue keeps a group's order, so a batch that is not done when its roll call arrives was lost. */
async function answerRollCall(ports: Ports, { run, batch, rollCall = {} }: Message): Promise<StepResult> {
  const store = ports.store(run);
  const lostOf = async ([parent, ids]: [string, string[]]): Promise<Message[]> => {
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
