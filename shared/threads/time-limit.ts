import type { TimeLimit } from "../extract/types.ts";
import type { Spec } from "../spec/types.ts";

const MAX_SECONDS = 10;

export type { TimeLimit };

export function timeLimitOf({ timeout }: Pick<Spec, "timeout">, signal?: AbortSignal): TimeLimit {
  const seconds = Math.min(MAX_SECONDS, timeout);
  return { seconds, leftMs: seconds * 1000, signal };
}

/** A job passed its limit of time or memory, or took its thread down. The message goes on from a subject: "the rules …". */
export class Stopped extends Error {
  override name = "Stopped";
  readonly why: "time" | "memory" | "crash";

  constructor(why: Stopped["why"], message: string) {
    super(message);
    this.why = why;
  }
}

export const tooSlow = ({ seconds }: TimeLimit): Stopped => new Stopped("time", `did not end within ${seconds} s`);
