// A regular expression or a loop can only be stopped by ending its thread, so what a user wrote runs in threads.
// A process has one pool. It starts with the first job, keeps no process alive, and ends when it has long been idle.
import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { extname } from "node:path";
import pLimit from "p-limit";
import type Tinypool from "tinypool";
import { messageOf } from "../errors.ts";
import type { Done, Job, JobInput, JobName, JobOutput } from "./jobs.ts";
import { Stopped, type TimeLimit, tooSlow } from "./time-limit.ts";

const ENTRY = new URL(`./thread${extname(import.meta.url)}`, import.meta.url);
/** Run from source, or bundled again by someone else, there is no file that a thread could run. */
const HAS_THREADS = !ENTRY.pathname.endsWith(".ts") && existsSync(ENTRY);

const MAX_THREADS = 4;
const TICK_MS = 50;
/** Each thread compiles all code anew, so another one starts only once jobs have had to wait for this long in all. */
const BACKLOG_MS = 1000;
/** Loading is not held against the page, but it runs the top level of a hooks file, which may never end. */
const LOAD_MS = 60_000;
const IDLE_MS = 30_000;
/** A page's tree mostly dies young, and is never copied. Past the other limit a thread ends, and not the process. */
const HEAP = { maxYoungGenerationSizeMb: 48, maxOldGenerationSizeMb: 2048 };

interface Running {
  job: Job;
  limit: TimeLimit;
  stop: AbortController;
  sentAt: number;
}

/** A thread has one job at a time, so that ending it costs no other page anything. */
const turns = pLimit(1);
const running = new Set<Running>();
let pool: Promise<Tinypool> | undefined;
let ticker: NodeJS.Timeout | undefined;
let idle: NodeJS.Timeout | undefined;
let backlogMs = 0;

async function openPool(): Promise<Tinypool> {
  const { Tinypool } = await import("tinypool");
  const opened = new Tinypool({
    filename: ENTRY.href,
    minThreads: 1,
    maxThreads: MAX_THREADS,
    idleTimeout: IDLE_MS,
    execArgv: [],
    resourceLimits: HEAP,
    // With them a thread's timers and sockets would stand still between its jobs.
    useAtomics: false,
  });
  // A thread that dies between two jobs is replaced, and no page is at fault.
  return opened.on("error", () => {});
}

function closePool(): void {
  void pool?.then((opened) => opened.destroy()).catch(() => {});
  pool = undefined;
  turns.concurrency = 1;
  backlogMs = 0;
}

function spentMs({ startedAt }: Job): number {
  const start = Atomics.load(startedAt, 0);
  return start > 0 ? Number(process.hrtime.bigint() - start) / 1e6 : 0;
}

function tick(): void {
  let stuck = false;
  for (const { job, limit, stop, sentAt } of running) {
    const spent = spentMs(job);
    if (limit.signal?.aborted) stop.abort(limit.signal.reason);
    else if (spent > limit.leftMs) stop.abort(tooSlow(limit));
    else if (Atomics.load(job.startedAt, 0) === 0n && performance.now() - sentAt > LOAD_MS) {
      stop.abort(new Stopped("time", `did not load within ${LOAD_MS / 1000} s`));
    }
    stuck ||= spent > BACKLOG_MS;
  }
  if (turns.pendingCount > 0) backlogMs += TICK_MS;
  // More threads than cores help only to get past a job that is stuck.
  if (backlogMs >= BACKLOG_MS && turns.concurrency < Math.min(MAX_THREADS, stuck ? Infinity : availableParallelism())) {
    turns.concurrency++;
    backlogMs = 0;
  }
  if (turns.activeCount + turns.pendingCount > 0) return;
  clearInterval(ticker);
  ticker = undefined;
  idle = setTimeout(closePool, IDLE_MS).unref();
}

async function runInThread(job: Job, limit: TimeLimit): Promise<Done> {
  limit.signal?.throwIfAborted();
  pool ??= openPool();
  const opened = await pool;
  const entry = { job, limit, stop: new AbortController(), sentAt: performance.now() };
  const { signal } = entry.stop;
  running.add(entry);
  try {
    return await opened.run(job, { signal });
  } catch (error) {
    throw signal.aborted ? signal.reason : new Stopped("crash", `crashed: ${messageOf(error)}`);
  } finally {
    running.delete(entry);
  }
}

/** Rejects with `Stopped`, with what the job threw, or with the reason of the limit's signal. */
export async function inThread<Name extends JobName>(
  name: Name,
  input: JobInput<Name>,
  limit: TimeLimit,
): Promise<JobOutput<Name>> {
  const job: Job = { name, input, startedAt: new BigInt64Array(new SharedArrayBuffer(8)) };
  if (HAS_THREADS) {
    clearTimeout(idle);
    ticker ??= setInterval(tick, TICK_MS);
  }
  const done = await (HAS_THREADS ? turns(runInThread, job, limit) : (await import("./jobs.ts")).doJob(job));
  if ("error" in done) throw new Error(done.error);
  limit.leftMs -= done.ms;
  return done.output as JobOutput<Name>;
}
