// The state machine's tasks for the work after the finish: `plan` names the next shares, and each runs by itself.

import {
  giveUp,
  isCurrent,
  type JobRun,
  jobsBegun,
  mayPass,
  nextRound,
  Overtaken,
  type Round,
  runShare,
} from "../../../crawl/after/run.ts";
import { isWorking, toStatus } from "../../../crawl/read/status.ts";
import { readDefinition } from "../../../crawl/stored/definition.ts";
import type { Counter } from "../../../crawl/stored/model.ts";
import { tablesJob } from "../../../export/athena.ts";
import { jobsOf, loadJob } from "../../../features/index.ts";
import { tryJson } from "../../../spec/json.ts";
import { ensureExecution } from "../execution.ts";
import { addCost } from "../table/counter.ts";
import { MAX_EVENTS, type MachineState, payForWatching, type TasksOptions, toAnnounce } from "./tasks.ts";

/** Enough to keep 40 invocations busy, and few enough for progress to show. */
const SHARES_A_ROUND = 120;
/** A share leaves seven in the history, and three more for each retry, of which throttling brings many. */
const EVENTS = { round: 12, share: 13 };
const TRANSITIONS_A_ROUND = 3;
const TABLES = "tables";

interface Share extends Pick<MachineState, "run" | "pass"> {
  job: string;
  stage: number;
  share: number;
}

interface JobsState extends MachineState {
  /** Those that are left. The first is at `round`. */
  jobs?: string[];
  round?: Round;
  shares?: Share[];
  /** As the machine catches it. */
  jobError?: { Error?: string; Cause?: string | null };
}

export type JobEvent = { task: "plan"; state: JobsState; machine: string } | { task: "share"; state: Share };

type Options = Pick<TasksOptions, "ports" | "observer" | "bucket" | "athena">;

async function jobRun({ ports, observer, athena }: Options, run: string, pass: number, name: string): Promise<JobRun> {
  const { crawl } = await readDefinition(ports.blobs, run);
  return {
    ports,
    crawl,
    pass,
    name,
    athena,
    job: name === TABLES ? tablesJob : await loadJob(name),
    onDamage: ({ key }) => observer.log("error", "left out a damaged object", { crawl: crawl.id, run, job: name, key }),
  };
}

/** Lambda gives a function's error as JSON, which the machine cuts off if it is long. Its own errors are text. */
function causeOf({ Error: name, Cause }: NonNullable<JobsState["jobError"]>): string {
  const text = Cause || name || "no cause was given";
  return tryJson<{ errorMessage?: string }>(text)?.errorMessage || text;
}

async function plan(options: Options, given: JobsState, machine: string, counter: Counter): Promise<JobsState> {
  const { ports, observer, athena, bucket } = options;
  let { jobs, round: ended, shares: _, jobError, ...state } = given;
  const { run, pass, generation, only } = state;
  const { crawl, spec } = await readDefinition(ports.blobs, run);
  const own = only ? [] : jobsOf(spec);
  // Athena's come last, since the crawl shows as running until its spec's own jobs are done. It reads whatever lies in
  // a job's folder, so what was asked for before a retry is made again.
  jobs ??= only ? [only] : [...new Set([...own, ...(athena ? [...(await jobsBegun(ports, run)), TABLES] : [])])];
  for (const [at, name] of jobs.entries()) {
    const isOwn = own.includes(name);
    if (isOwn && !isWorking(counter)) continue;
    const job = await jobRun(options, run, pass, name);
    let failure = at === 0 ? jobError && causeOf(jobError) : undefined;
    const round = failure
      ? undefined
      : await nextRound(job, SHARES_A_ROUND, at === 0 ? ended : undefined).catch((error) => {
          if (mayPass(error) || error instanceof Overtaken) throw error;
          failure = error;
        });
    if (round) {
      const { stage, from, to } = round;
      const shares = Array.from({ length: to - from }, (_, n) => ({ run, pass, job: name, stage, share: from + n }));
      const events = (state.events ?? 0) + EVENTS.round + EVENTS.share * shares.length;
      await payForWatching(ports, state, TRANSITIONS_A_ROUND + shares.length);
      if (events <= MAX_EVENTS) return { ...state, next: "shares", events, jobs: jobs.slice(at), round, shares };
      await ensureExecution(machine, { run, pass, only, generation: generation + 1 });
      return { ...state, next: "stop" };
    }
    if (failure) {
      observer.count("FailedJobs");
      observer.log("error", "gave up a job", { crawl: crawl.id, run, pass, job: name });
      await giveUp(job, failure);
    }
    if (name === own.at(-1)) await ports.store(run).note(pass, { working: false });
  }
  await payForWatching(ports, state, TRANSITIONS_A_ROUND);
  const now = await ports.store(run).counter();
  if (only || now?.pass !== pass) return { ...state, next: "stop" };
  return toAnnounce(state, toStatus(crawl, now), ports.table.name, bucket);
}

export function runJobTask(options: Options, event: JobEvent): Promise<Partial<JobsState>> {
  const { ports } = options;
  const { run, pass } = event.state;
  return ports.meter.bill(run, async () => {
    ports.meter.charge("lambdaRequest");
    try {
      const counter = await ports.store(run).counter();
      if (counter?.pass !== pass) return { next: "stop" };
      if (event.task === "plan") return await plan(options, event.state, event.machine, counter);
      await runShare(await jobRun(options, run, pass, event.state.job), event.state.stage, event.state.share);
      await addCost(ports.table, run);
      return {};
    } catch (error) {
      // A crawl that is deleted meanwhile takes its objects along.
      if (await isCurrent({ ports, crawl: { run }, pass })) throw error;
      return { next: "stop" };
    }
  });
}
