// The work after the finish, for a home that runs it in this process and for a caller who asks for a job.
import { ConflictError, StoreError } from "../../errors.ts";
import { jobsOf, loadJob } from "../../features/index.ts";
import type { JobState } from "../after/job.ts";
import { progressTeller } from "../after/progress.ts";
import { forget, giveUp, type JobRun, mayPass, Overtaken, type RunOptions, runJob, stateOf } from "../after/run.ts";
import { counterOf, isWorking, toStatus } from "../read/status.ts";
import { readDefinition } from "../stored/definition.ts";
import type { Crawl, Status } from "../stored/model.ts";
import type { DriveOptions, Home, Ports } from "../stored/ports.ts";

const POLL_MS = 500;
/** A start that meets an execution in its last moment starts nothing, and a repeated one does no harm. */
const POLLS_A_START = 30;

/** Runs the jobs that the spec wants. Gives the status for the notice; none if it was stopped or overtaken. */
export async function workAfterFinish(
  ports: Ports,
  crawl: Crawl,
  pass: number,
  { signal, onNotice }: DriveOptions,
): Promise<Status | undefined> {
  const store = ports.store(crawl.run);
  if (isWorking(await counterOf(ports, crawl))) {
    for (const name of jobsOf((await readDefinition(ports.blobs, crawl.run)).spec)) {
      const run = { ports, crawl, pass, name, job: await loadJob(name) };
      try {
        await runJob(run, { signal, onProgress: onNotice && progressTeller(run.job.doing, ports.clock, onNotice) });
      } catch (error) {
        if (signal?.aborted || error instanceof Overtaken) return undefined;
        // A later drive goes on.
        if (mayPass(error)) throw error;
        await giveUp(run, error);
      }
    }
    await store.note(pass, { working: false });
  }
  const counter = await store.counter();
  return counter?.pass === pass ? toStatus(crawl, counter) : undefined;
}

/** The job on the crawl's present pass. `stateOf` tells how it stands, and `keyOf` names its objects. */
export async function jobRunOf(ports: Ports, crawl: Crawl, name: string): Promise<JobRun> {
  return { ports, crawl, pass: (await counterOf(ports, crawl)).pass, name, job: await loadJob(name) };
}

export interface EnsureOptions extends RunOptions {
  /** Makes all of it anew, as when one of its objects is damaged. */
  again?: boolean;
}

/** Sees to it that a job is done for a crawl that has ended, whether its spec asked for it or not. */
export async function ensureJob(home: Home, run: JobRun, options: EnsureOptions = {}): Promise<JobState> {
  const { again, signal, onProgress } = options;
  const { crawl, pass, name, job } = run;
  if (!again && (await stateOf(run)).state === "done") return { state: "done" };
  const counter = await counterOf(home, crawl);
  if (counter.state === "running")
    throw new ConflictError(`the crawl "${crawl.id}" is still running, and ${job.doing} must wait for its end`);
  if (home.whileAlone) {
    await home.whileAlone(
      crawl,
      () => (again ? forget(run) : Promise.resolve()).then(() => runJob(run, options)),
      signal,
    );
    return { state: "done" };
  }
  // After a failure too, so that it is not taken for this try's.
  if (again || (await stateOf(run)).state === "failed") await forget(run);
  for (let polls = 0; ; await home.clock.sleep(POLL_MS, signal)) {
    signal?.throwIfAborted();
    const [state, now] = await Promise.all([stateOf(run), counterOf(home, crawl)]);
    if (state.state === "done") return state;
    if (state.state === "failed") throw new StoreError(`${job.doing} failed: ${state.error}`);
    if (now.pass !== pass) throw new ConflictError(`the crawl "${crawl.id}" was retried meanwhile: wait for its end`);
    // While the crawl's own execution is at work, it may be at this very job.
    if (!isWorking(now) && polls++ % POLLS_A_START === 0) await home.startJob?.(crawl, pass, name);
    if (state.state === "running") onProgress?.(state);
  }
}
