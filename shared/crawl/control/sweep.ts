// Finds every batch that is not done and has it sent again, so that a lost message delays a crawl and cannot hang it.

import { type Child, isDone, messagesOf, rootMessage } from "../rules/plan.ts";
import { readAhead } from "../stored/log.ts";
import type { Batch, RollCall } from "../stored/message.ts";
import { FORMAT } from "../stored/model.ts";
import type { Ports } from "../stored/ports.ts";
import { unstash } from "../stored/stash.ts";

const LOG_ITEMS = 500;
const BATCHES_A_READ = 200;
/** So many of a host's batches are simply sent again, since a roll call is a message too. */
const COPIES = 2;
/** Each takes up to 60 bytes of a message. */
const NAMES_A_CALL = 3000;

/**
 * `copies` suits a queue that is known to be empty. Elsewhere most batches are still waiting, and copies would flood it.
 * So a roll call names them instead, and has only those sent again that are not done when it reaches the front.
 */
export type SweepMode = "copies" | "roll call";

async function undone(ports: Ports, run: string, messages: Batch[]): Promise<Batch[]> {
  const states = messages.length ? await ports.store(run).batches(messages.map(({ batch }) => batch)) : [];
  return messages.filter((_, index) => !isDone(states[index]));
}

export async function sendRoot(ports: Ports, run: string, pass: number): Promise<void> {
  const root = await undone(ports, run, [rootMessage(run, pass)]);
  if (root.length) await ports.queue.send(root);
}

function* rollCalls(run: string, host: string, names: Pick<Batch, "batch" | "parent">[]): Generator<RollCall> {
  for (let start = COPIES; start < names.length; start += NAMES_A_CALL) {
    const rollCall: Record<string, string[]> = {};
    for (const { batch, parent = "" } of names.slice(start, start + NAMES_A_CALL)) {
      if (!rollCall[parent]?.push(batch)) rollCall[parent] = [batch];
    }
    yield { v: FORMAT, run, host, kind: "roll-call", batch: `roll-call-${names[start]?.batch}`, rollCall };
  }
}

/** Sweeps a stretch of the log. Returns where to go on, or undefined at its end. */
export async function sweep(
  ports: Ports,
  run: string,
  pass: number,
  mode: SweepMode,
  after?: string,
): Promise<string | undefined> {
  const store = ports.store(run);
  // Read before the root is sent, or a new crawl's first batches would be sent twice.
  const log = await store.log(LOG_ITEMS, after);
  if (after === undefined) await sendRoot(ports, run, pass);

  const parents = log.filter((line) => line.pass === pass).map(({ batch }) => batch);
  const states = parents.length ? await store.batches(parents) : [];
  const childrenOf = async ([index, parent]: [number, string]): Promise<Batch[]> => {
    // A parent that is not marked as sent is swept itself, and sends its children then.
    const { plan, sent } = states[index] ?? {};
    return plan && sent ? messagesOf(run, parent, await unstash<Child[]>(ports.blobs, plan)) : [];
  };
  const byHost = new Map<string, Pick<Batch, "batch" | "parent">[]>();
  const isCopied = ({ host, batch, parent }: Batch): boolean => {
    if (!byHost.has(host)) byHost.set(host, []);
    return (byHost.get(host)?.push({ batch, parent }) ?? 0) <= COPIES;
  };
  const children: Batch[] = [];
  const sendCopies = async (): Promise<void> => {
    const waiting = await undone(ports, run, children.splice(0));
    const copies = waiting.filter((child) => mode === "copies" || isCopied(child));
    if (copies.length) await ports.queue.send(copies);
  };
  for await (const some of readAhead(parents.entries(), 8, childrenOf)) {
    for (const child of some) children.push(child);
    if (children.length >= BATCHES_A_READ) await sendCopies();
  }
  await sendCopies();
  const calls = [...byHost].flatMap(([host, names]) => [...rollCalls(run, host, names)]);
  if (calls.length) await ports.queue.send(calls);
  return log.length === LOG_ITEMS ? log.at(-1)?.key : undefined;
}

export async function sweepAll(
  ports: Ports,
  run: string,
  pass: number,
  mode: SweepMode = "copies",
  limitMs = Infinity,
): Promise<void> {
  const until = ports.clock.now() + limitMs;
  let after: string | undefined;
  do after = await sweep(ports, run, pass, mode, after);
  while (after !== undefined && ports.clock.now() < until);
}
