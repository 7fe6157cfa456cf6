// What a queue carries. The code sees a union; packs, plans and message bodies say the same with marks.
import { tryJson } from "../../spec/json.ts";
import { type BatchRef, type Entry, FORMAT } from "./model.ts";

interface Address {
  v: number;
  run: string;
  /** Name and port, or a lane's name; empty for a root batch. */
  host: string;
  batch: string;
}

export interface Batch extends Address, BatchRef {
  /**
   * `rest` goes on with what its parent left over, so a queue that can do so delivers it first. `half` is a part of a
   * batch that kept killing its worker. With `in-flight`, the step before has started the requests, and left them to
   * this batch: see `fetch/overlap.ts`.
   */
  kind: "new" | "rest" | "half" | "in-flight";
  /** Unset where they would make the message too large; the parent's plan has them. */
  entries?: Entry[];
  notBefore?: number;
}

/** The batches, by parent, that a sweep found waiting in this host's queue. */
export interface RollCall extends Address {
  kind: "roll-call";
  rollCall: Record<string, string[]>;
}

export type Message = Batch | RollCall;

/** A batch's kind as it is stored. One that is `alone` is never merged with another. */
export type Marks = Partial<Record<"first" | "alone" | "inFlight", true>>;

export const MARKS: Record<Batch["kind"], Marks> = {
  new: {},
  rest: { first: true },
  half: { alone: true },
  "in-flight": { alone: true, first: true, inFlight: true },
};

export function withKind<Stored extends Marks>(stored: Stored): Omit<Stored, keyof Marks> & Pick<Batch, "kind"> {
  const { first, alone, inFlight, ...rest } = stored;
  return { ...rest, kind: inFlight ? "in-flight" : alone ? "half" : first ? "rest" : "new" };
}

export const canMerge = (message: Message): message is Batch => message.kind === "new" || message.kind === "rest";

export const encodeMessage = ({ kind, ...message }: Message): string =>
  JSON.stringify(kind === "roll-call" ? message : { ...message, ...MARKS[kind] });

/** The message, or why this code cannot take it. */
export function decodeMessage(body: string): Message | string {
  const sent = tryJson<(Address & Marks & Partial<Pick<RollCall, "rollCall">>) | null>(body);
  if (sent === undefined) return "the message is not JSON";
  if (typeof sent?.v !== "number") return "the message has no version";
  // Lower versions are read, since an update leaves the earlier release's messages in the queue.
  if (sent.v > FORMAT) return `the message's version is above ${FORMAT}, the latest that this function reads`;
  if (typeof sent.host !== "string" || ![sent.run, sent.batch].every((id) => id && typeof id === "string"))
    return "the message names no run, host and batch";
  const { rollCall } = sent;
  return rollCall ? { ...sent, kind: "roll-call", rollCall } : withKind(sent);
}
