// The step: all that a worker does with a message. It may die at any call, and run twice at once.
// Its stages are numbered as in docs/internals/architecture.md, where the start is 1.
//
// No crash loses a page, for five reasons:
// - One pack is pinned for a batch, and all that follows is a function of it. So a replay writes the same records
//   and offers the same links, even if the site has changed.
// - A claim or a raise leaves the batch's name on the row. So a replay finds its own claims there, and plans the
//   URLs that a dead attempt won.
// - One write pins the plan, counts the batch, and moves `pending` from it to its children. So nothing is counted
//   twice, and `pending` is 0 only when all is recorded.
// - A batch is marked as sent only after its children are, and its message is deleted only after that. So a replay
//   sends them again. Their ids follow from the plan, so a second copy finds its work done.
// - The sweep sends each planned batch that is not done under that same id. So a lost message only delays a crawl.

import { type Child, messagesOf } from "../rules/plan.ts";
import type { Batch, Message } from "../stored/message.ts";
import { checkFormat } from "../stored/pack.ts";
import { unstash } from "../stored/stash.ts";
import { type Fetched, type FetchOptions, fetchBatch } from "./batch.ts";
import { type Attempt, begin, type Deferral } from "./begin.ts";
import { type Committed, commit, reload } from "./commit.ts";
import { expand } from "./expand.ts";
import { guard } from "./guards.ts";
import { nearCap } from "./near-cap.ts";
import { publish } from "./publish.ts";
import { settle } from "./settle.ts";
import type { OpenRun, Worker } from "./worker.ts";

/** `done` names the batches whose messages can be deleted. */
export type StepResult = { done: string[]; records: number; sent: Batch[] } | Deferral;

export type FetchStage = (open: OpenRun, attempt: Attempt) => Promise<Fetched>;

export interface StepOptions extends FetchOptions {
  /** For a batch that is not simply one host's. */
  fetch?: FetchStage;
}

/**
 * `waiting` holds the next messages of the same run and host, some of which the step may absorb.
 * It rejects on a fault of the store; the message must then be delivered again.
 */
export async function step(
  worker: Worker,
  message: Batch,
  waiting: Message[] = [],
  options: StepOptions = {},
): Promise<StepResult> {
  const { batch } = message;
  const { blobs, queue } = worker.ports;
  const store = worker.ports.store(message.run);
  const { fetch = (open, { host, entries }) => fetchBatch(open, host, entries, options) } = options;
  const result = { done: [batch], records: 0, sent: [] as Batch[] };
  checkFormat("the message", message.v);

  // Go on where the last attempt stopped. A pinned pack is settled even after a cancel, so that counts match rows.
  const [counter, [state]] = await Promise.all([store.counter(), store.batches([batch])]);
  if (!counter || state?.sent || state?.absorbedBy) return result;
  if (counter.state !== "running" && (!state?.pack || state.plan)) return result;
  const open = await worker.open(message.run);
  const { run, seen } = open;

  async function publishAndSettle(committed: Committed): Promise<Child[] | undefined> {
    // Fetching took time, so the counter is read anew.
    const current = await store.counter();
    if (!current) return undefined;
    // 6. Publish the records, and claim or raise their links.
    const published = await publish(run, seen, committed, current);
    // 7. Settle: `pending` rises for the children in the write that lowers it for this batch.
    return settle(run, committed, published, current, message.host);
  }

  let plan = state?.plan === undefined ? undefined : await unstash<Child[]>(blobs, state.plan);
  if (!plan) {
    const pinned = state?.pack && (await reload(run, batch, state.pack));
    if (!pinned && counter.state !== "running") return result;
    // 2. Begin an attempt.
    const delivery = { ...options, message, waiting, pass: counter.pass };
    const committed =
      pinned ??
      (await begin(open, delivery, async (attempt) => {
        // 3. Fetch, unless the batch keeps killing its worker, a feature forbids it, or the crawl's money is spent.
        const guarded = await guard(open, attempt, counter, options.signal ?? new AbortController().signal);
        const limited = nearCap(run, counter);
        const fetched = guarded ?? (await fetch({ ...open, run: limited }, attempt));
        // 4. Expand the entries that ask for no page, and the requests that the pages lead to.
        const entries = guarded?.toExpand ?? attempt.entries;
        const { sequel, unsettled, progressed } = await expand(limited, counter, entries, fetched);
        if (!progressed) return "idle";
        // Once its row is reopened, a replay of such a batch could not tell what it had claimed.
        for (const earlier of unsettled) await publishAndSettle(earlier);
        // 5. Commit.
        const apart = fetched.apart ?? (attempt.host.state.apart && [message.host]);
        const offers = limited === run ? undefined : limited.budget.offers;
        const decided = { ...sequel, apart, offers, absorbed: attempt.absorbed, abandoned: fetched.abandoned };
        return commit(run, attempt, { pages: fetched.visits, sequel: decided });
      }));
    if (!committed) return result;
    if ("deferUntil" in committed) return committed;
    result.done.push(...committed.pack.sequel.absorbed);
    result.records = committed.pack.results.length;
    plan = await publishAndSettle(committed);
    if (!plan) return result;
  }

  // 8. Send the children.
  result.sent = messagesOf(run.id, batch, plan);
  if (plan.length) await queue.send(result.sent);
  await store.markSent(batch);
  return result;
}
