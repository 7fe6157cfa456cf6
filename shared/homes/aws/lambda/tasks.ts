// The state machine's Lambda tasks. Each returns the machine's whole next state; infra/machine.ts has the graph.

import { announce, WebhookError } from "../../../crawl/control/announce.ts";
import { finish } from "../../../crawl/control/finish.ts";
import { unsentOfSeries, withoutUnsent, withUnsent } from "../../../crawl/control/unsent.ts";
import { review, type Watch } from "../../../crawl/control/watch.ts";
import { asNotice } from "../../../crawl/read/changes.ts";
import { isOver } from "../../../crawl/rules/over.ts";
import { MAX_QUOTA_PAUSE_MS } from "../../../crawl/rules/rate-limit.ts";
import type { WorkerOptions } from "../../../crawl/step/worker.ts";
import { readDefinition } from "../../../crawl/stored/definition.ts";
import type { Status } from "../../../crawl/stored/model.ts";
import { messageOf } from "../../../errors.ts";
import { type Execution, ensureExecution } from "../execution.ts";
import type { AwsPorts } from "../ports.ts";
import { addCost, crawlIdOf } from "../table/counter.ts";
import { awaitLeases } from "../table/lease.ts";
import { fallAsleep } from "../wake.ts";
import type { Observer } from "./observer.ts";

/** Step Functions fails an execution at 25,000 history events. The rest is room for retries and the ending. */
export const MAX_EVENTS = 15_000;
export const EVENTS_A_REVIEW = 13;
/** A review is a task and a choice, and a sleep follows. */
const TRANSITIONS = { start: 2, review: 2, sleep: 1, ending: 6 };

/** The time between two reviews, in multiples of a watch's `waitSeconds`. */
const WAITS_A_SLEEP = 10;
const MAX_POSTPONEMENTS = 6;
/** The next execution sweeps from the log's start, so the reviews of one must be enough for the longest log. */
const SWEEP_MS = 120_000;

export interface MachineState extends Execution {
  next?: "review" | "wait" | "plan" | "shares" | "announce" | "postpone" | "stop";
  watch?: Watch;
  /** There is nothing left to wait for. */
  over?: boolean;
  sleepSeconds?: number;
  /** History events so far, roughly. */
  events?: number;
  status?: Status;
  /** The event's detail. */
  notice?: Status & { table: string; bucket: string };
  /** How often the webhook has been put off for its Retry-After. */
  postponed?: number;
  /** As the machine catches it. `isFinal` says that no other try would help. */
  webhookError?: { Cause?: string; isFinal?: boolean };
}

export interface TaskEvent {
  task: "review" | "sleep" | "finish" | "webhook" | "close";
  state: MachineState;
  machine: string;
  /** Ends the sleep. */
  token?: string;
}

export interface TasksOptions extends Pick<WorkerOptions, "fetcher" | "privateAddresses"> {
  ports: AwsPorts;
  observer: Observer;
  bucket: string;
  athena?: boolean;
}

type Task = (options: TasksOptions, event: TaskEvent, crawl: string) => Promise<MachineState>;

/** The machine's transitions are most of a small crawl's bill, and only these tasks can count them. */
export async function payForWatching(
  { meter, table }: AwsPorts,
  { run }: MachineState,
  transitions: number,
): Promise<void> {
  meter.charge("stateTransition", transitions);
  await addCost(table, run);
}

export const toAnnounce = (state: MachineState, status: Status, table: string, bucket: string): MachineState => ({
  ...state,
  next: "announce",
  status,
  notice: { ...asNotice(status), table, bucket },
});

/** One try for each notice that the series' earlier nights left unsent. What fails waits for the night after. */
async function sendEarlier(options: TasksOptions, run: string): Promise<void> {
  const { ports, observer } = options;
  const { crawl } = await readDefinition(ports.blobs, run);
  for (const { status, pass } of await unsentOfSeries(ports, crawl)) {
    const warnings = withoutUnsent(status.warnings);
    try {
      await announce(options, status.run, { ...status, warnings }, run);
      await ports.store(status.run).note(pass, { warnings });
    } catch (error) {
      // Neither the webhook nor the deletion of that crawl may hold up this one's finish.
      return observer.log("warn", "left a notice unsent", { crawl: status.id, error: messageOf(error) });
    }
  }
}

const TASKS: Record<TaskEvent["task"], Task> = {
  async review({ ports, observer }, { state, machine }, crawl) {
    const { run, pass, generation } = state;
    if (state.only) {
      // The steps of a crawl that was just cancelled still settle, and the job must see their pages.
      await awaitLeases(ports.table, run, ports.clock);
      return { ...state, next: "plan" };
    }
    await payForWatching(ports, state, TRANSITIONS.review + (state.watch ? 0 : TRANSITIONS.start));
    const events = (state.events ?? 0) + EVENTS_A_REVIEW;
    if (events > MAX_EVENTS) {
      await ensureExecution(machine, { run, pass, generation: generation + 1 });
      return { run, pass, generation, next: "stop" };
    }
    if (!state.watch && generation === 0) observer.count("Crawls");
    let watch = await review(ports, state.watch ?? { run, pass });
    if (watch.stalled) {
      observer.count("Stalls");
      observer.log("warn", "stalled, so swept", { crawl, run, pass });
    }
    for (const until = Date.now() + SWEEP_MS; watch.sweeping && Date.now() < until; )
      watch = await review(ports, watch);
    const next = watch.sweeping ? "review" : "wait";
    const over = isOver(await ports.store(run).counter(), pass);
    return { run, pass, generation, next, watch, events, over, sleepSeconds: watch.waitSeconds * WAITS_A_SLEEP };
  },

  async sleep({ ports }, { state, token = "" }) {
    await payForWatching(ports, state, TRANSITIONS.sleep);
    await fallAsleep(ports.table, state.run, state.pass, token);
    return state;
  },

  async finish(options, { state }, crawl) {
    const { ports, observer, bucket, athena } = options;
    const { run, pass } = state;
    const counter = await ports.store(run).counter();
    if (counter?.pass !== pass || counter.announced) return { ...state, next: "stop" };
    // Steps that had begun still settle, and the notice promises that all results can be read.
    if (counter.state === "cancelled" || counter.state === "failed") await awaitLeases(ports.table, run, ports.clock);
    ports.meter.charge("event");
    await payForWatching(ports, state, TRANSITIONS.ending);
    const status = await finish(ports, run, pass);
    if (!status) return { ...state, next: "review" };
    if (status.state === "failed") observer.count("FailedCrawls");
    observer.log("info", "ended", { crawl, run, pass, state: status.state, ...status.counts });
    // Before `keepLast` can delete them.
    await sendEarlier(options, run);
    if (athena || (await ports.store(run).counter())?.working) return { ...state, next: "plan" };
    return toAnnounce(state, status, ports.table.name, bucket);
  },

  async webhook(options, { state: given }) {
    const state: MachineState = { ...given, next: "announce" };
    try {
      const problem = state.status && (await announce(options, state.run, state.status));
      return problem ? { ...state, webhookError: { Cause: problem, isFinal: true } } : state;
    } catch (error) {
      if (!(error instanceof WebhookError) || !error.waitMs) throw error;
      const postponed = (state.postponed ?? 0) + 1;
      if (postponed > MAX_POSTPONEMENTS || error.waitMs > MAX_QUOTA_PAUSE_MS)
        return { ...state, webhookError: { Cause: error.message } };
      // Never sooner than the machine's own retries, which would otherwise have outlasted these.
      const sleepSeconds = Math.max(Math.ceil(error.waitMs / 1000), 2 * 3 ** (postponed - 1));
      return { ...state, next: "postpone", postponed, sleepSeconds };
    }
  },

  async close({ ports, observer }, { state }, crawl) {
    const { run, pass, webhookError } = state;
    if (webhookError) {
      observer.count("LostWebhooks");
      observer.log("error", "gave up on the webhook", { crawl, run, pass, error: webhookError.Cause?.slice(0, 500) });
    }
    if (webhookError && !webhookError.isFinal && state.status?.changes && state.status.label !== undefined) {
      const { warnings = [] } = (await ports.store(run).counter()) ?? {};
      const [cause, remedy] = ["the webhook kept failing", "The next crawl of the series sends it."];
      await ports.store(run).note(pass, { warnings: withUnsent(warnings, cause, remedy) });
    }
    await ports.store(run).markAnnounced(pass);
    return { ...state, next: "stop" };
  },
};

export function runTask(options: TasksOptions, event: TaskEvent): Promise<MachineState> {
  const { meter, table } = options.ports;
  const { run } = event.state;
  const stop: MachineState = { ...event.state, next: "stop" };
  return meter.bill(run, async () => {
    meter.charge("lambdaRequest");
    const crawl = await crawlIdOf(table, run);
    // A sleep must end itself, or the execution would outlive the crawl by its whole timeout.
    if (crawl === undefined && event.task !== "sleep") return stop;
    try {
      return await TASKS[event.task](options, event, crawl ?? "");
    } catch (error) {
      // A crawl that is deleted meanwhile takes its spec along.
      if ((await crawlIdOf(table, run)) === undefined) return stop;
      throw error;
    }
  });
}
