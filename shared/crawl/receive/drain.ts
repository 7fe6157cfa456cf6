// The steps of one message group's share of a receive, in order.
import { queuedStep } from "../step/queued.ts";
import type { StepResult } from "../step/step.ts";
import type { Worker } from "../step/worker.ts";
import type { Message } from "../stored/message.ts";
import type { Invocation } from "./invocation.ts";

export interface DrainEvents {
  /** The invocation must live until this step of a late host has ended. */
  onLate(records: Promise<number>): void;
  onStep(message: Message, result: StepResult, ms: number): void;
}

/** Takes what is done out of `left`. Returns the time before which the rest should not come again, or 0. */
export async function drain(
  worker: Worker,
  left: Message[],
  invocation: Invocation,
  events: DrainEvents,
): Promise<number> {
  const { clock } = worker.ports;
  const onLate = (records: Promise<number>): void => {
    invocation.late++;
    events.onLate(records.finally(() => invocation.late--));
  };
  for (let first = true; left[0] && (first || clock.now() < invocation.lastStart); first = false) {
    const [message, ...waiting] = left;
    const began = clock.now();
    const result = await queuedStep(worker, message, waiting, { signal: invocation.signal, onLate });
    events.onStep(message, result, clock.now() - began);
    if ("deferUntil" in result) return result.deferUntil;
    left.splice(0, left.length, ...waiting.filter((other) => !result.done.includes(other.batch)));
  }
  return 0;
}
