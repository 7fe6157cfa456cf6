// Sends every batch that is not done again, so that a lost message delays a crawl and cannot hang it.

import { type Child, messagesOf, rootMessage } from "../rules/plan.ts";
import { readAhead } from "../stored/log.ts";
import type { Message } from "../stored/model.ts";
import type { Ports } from "../stored/ports.ts";
import { unstash } from "../stored/stash.ts";

const LOG_ITEMS = 500;

/** Sweeps a stretch of the log. Returns where to go on, or undefined at its end. */
export async function sweep(ports: Ports, run: string, pass: number, after?: string): Promise<string | undefined> {
  const store = ports.store(run);
  const resend = async (messages: Message[]): Promise<void> => {
    if (!messages.length) return;
    const items = await store.batches(messages.map(({ batch }) => batch));
    const open = messages.filter((_, index) => !items[index]?.sent && !items[index]?.absorbedBy);
    if (open.length) await ports.queue.send(open);
  };
  // Read before the root is sent, or a new crawl's first batches would be sent twice.
  const log = await store.log(LOG_ITEMS, after);
  if (after === undefined) await resend([rootMessage(run, pass)]);

  const parents = log.filter((item) => item.pass === pass).map(({ batch }) => batch);
  const items = parents.length ? await store.batches(parents) : [];
  const childrenOf = async ([index, parent]: [number, string]): Promise<Message[]> => {
    // A parent that is not marked as sent is swept itself, and sends its children then.
    const { plan, sent } = items[index] ?? {};
    return plan && sent ? messagesOf(run, parent, await unstash<Child[]>(ports.blobs, plan)) : [];
  };
  for await (const messages of readAhead(parents.entries(), 8, childrenOf)) await resend(messages);
  return log.length === LOG_ITEMS ? log.at(-1)?.key : undefined;
}

export async function sweepAll(ports: Ports, run: string, pass: number): Promise<void> {
  let after: string | undefined;
  do after = await sweep(ports, run, pass, after);
  while (after !== undefined);
}
