// The step: all that a worker does with a message. It may die at any call, and run twice at once.

import type { FetchOptions } from "../fetch/batch.ts";
import { type Host, holdHost } from "../fetch/host.ts";
import { type Child, messagesOf } from "../rules/plan.ts";
import type { Run, Worker } from "../run.ts";
import { blobKeys, randomId } from "../stored/keys.ts";
import type { Counter, Message, PackRef } from "../stored/model.ts";
import { checkFormat, PackWriter, readPack } from "../stored/pack.ts";
import { unstash } from "../stored/stash.ts";
import { fill, isolate } from "./attempt.ts";
import { chooseAbsorbs, gather } from "./begin.ts";
import { publish } from "./publish.ts";
import { type Committed, settle } from "./settle.ts";

/** `done` names the batches whose messages can be deleted. */
export type StepResult = { done: string[]; records: number } | { deferUntil: number };

/**
 * `waiting` holds the next messages of the same run and host, some of which the step may absorb.
 * It rejects on a fault of the store; the message must then be delivered again.
 */
export async function step(
  worker: Worker,
  message: Message,
  waiting: Message[] = [],
  options: FetchOptions = {},
): Promise<StepResult> {
  const { batch } = message;
  const { blobs, queue } = worker.ports;
  const store = worker.ports.store(message.run);
  const result = { done: [batch], records: 0 };
  checkFormat("the message", message.v);

  // 1. Begin where the last attempt stopped. A pinned pack is settled even after a cancel, so that counts match rows.
  const [counter, [item]] = await Promise.all([store.counter(), store.batches([batch])]);
  if (!counter || item?.sent || item?.absorbedBy) return result;
  if (counter.state !== "running" && (!item?.pack || item.plan)) return result;
  const run = await worker.run(message.run);

  let plan = item?.plan === undefined ? undefined : await unstash<Child[]>(blobs, item.plan);
  if (!plan) {
    // 2. Fetch, and 3. commit. All that follows is a function of the pinned pack.
    const committed = item?.pack
      ? await reload(run, batch, item.pack)
      : await fetchAndCommit(run, message, waiting, counter, options);
    if (!committed) return result;
    if ("deferUntil" in committed) return committed;
    result.done.push(...committed.pack.sequel.absorbed);
    result.records = committed.pack.results.length;

    // 4. Publish the results, and claim or raise their links. Fetching took time, so the counter is read anew.
    const current = await store.counter();
    if (!current) return result;
    const published = await publish(run, batch, committed.pack, current);

    // 5. Settle: `pending` rises for the children in the write that lowers it for this batch.
    plan = await settle(run, committed, published, current);
    if (!plan) return result;
  }

  // 6. Send the children.
  if (plan.length) await queue.send(messagesOf(run.id, batch, plan));
  await store.markSent(batch);
  return result;
}

async function reload(run: Run, batch: string, ref: PackRef): Promise<Committed> {
  return { batch, ref, pack: await readPack(run.ports.blobs, ref) };
}

/** Undefined if the batch is no longer this step's to do. */
async function fetchAndCommit(
  run: Run,
  message: Message,
  waiting: Message[],
  counter: Counter,
  options: FetchOptions,
): Promise<Committed | { deferUntil: number } | undefined> {
  const { clock } = run.ports;
  const held = holdHost(run, message.host, counter.pass);
  try {
    const host = await held.host;
    // Requests that are in flight already need no turn at the gate.
    const notBefore = message.alone && message.first ? 0 : Math.max(message.notBefore ?? 0, host.gate.nextAt);
    const wait = notBefore - clock.now();
    if (wait > run.budget.waitMs) return { deferUntil: notBefore };
    if (wait > 0) await clock.sleep(wait, options.signal);
    return await attempt(run, message, waiting, { host, counter }, options);
  } finally {
    held.letGo();
  }
}

async function attempt(
  run: Run,
  message: Message,
  waiting: Message[],
  { host, counter }: { host: Host; counter: Counter },
  options: FetchOptions,
): Promise<Committed | { deferUntil: number } | undefined> {
  const { batch } = message;
  const { store, ports } = run;
  const id = randomId(ports.random, 10);
  const writer = new PackWriter(blobKeys.pack(run.id, batch, id));
  try {
    const item = await store.begin(batch, id, chooseAbsorbs(message, waiting, host.batchSize, ports.clock.now()));
    if (item.absorbedBy) return undefined;
    if (item.pack) return await reload(run, batch, item.pack);
    const { entries, absorbed } = await gather(run, message, waiting, item.absorbs);
    writer.pack.sequel.absorbed = absorbed;

    const deaths = item.attempts.filter((other) => other !== id).length;
    const progressed =
      isolate(run, writer, message.host, entries, deaths) ||
      (await fill(run, writer, { host, entries, counter }, options));
    if (!progressed) {
      await store.release(batch, id);
      return { deferUntil: Math.max(host.gate.nextAt, ports.clock.now()) };
    }

    const written = await writer.write(ports);
    const pinned = await store.pinPack(batch, written);
    if (pinned?.key === written.key) return { batch, ref: written, pack: writer.pack };
    await ports.blobs.remove([written.key]);
    return pinned && (await reload(run, batch, pinned));
  } catch (error) {
    // An error that was caught is no death, and must not get a page blamed.
    await store.release(batch, id).catch(() => {});
    throw error;
  }
}
