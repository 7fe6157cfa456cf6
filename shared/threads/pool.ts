// A regular expression or a loop can only be stopped by ending its thread, so what a user wrote runs in threads.
// So does the conversion of a site's documents, since a small PDF can unpack to gigabytes, or never end.
// A process has one pool. It starts with the first job, keeps no process alive, and ends when it has long been idle.
import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { extname } from "node:path";
import type Tinypool from "tinypool";
import { messageOf } from "../errors.ts";
import type { Done, Job, JobInput, JobName, JobOutput, Round } from "./jobs.ts";
import { allowedMb } from "./memory.ts";
import { Stopped, type TimeLimit, tooSlow } from "./time-limit.ts";

const ENTRY = new URL(`./thread${extname(import.meta.url)}`, import.meta.url);
/** Run from source, or bundled again by someone else, there is no file that a thread could run. */
const HAS_THREADS = !ENTRY.pathname.endsWith(".ts") && existsSync(ENTRY);

/** Conversions may have a thread for each core besides. */
const MAX_THREADS = 4;
const CONVERSIONS = new Set<JobName>(["markdown", "placedMarkdown", "marks", "content", "document"]);
/** So many of them are worth another thread at once. */
const MANY_CONVERSIONS = 16;
const TICK_MS = 50;
/** Each thread compiles all code anew, so another starts only once all have been busy, with jobs waiting, for this long. */
const BACKLOG_MS = 1000;
/** The main thread needs the last core, so a thread for rules takes it only after this longer backlog. */
const LAST_CORE_BACKLOG_MS = 5000;
/** A job that has run for this long may never end. */
const STUCK_MS = 1000;
/** A large page takes seconds to convert, so others that wait for it get no thread beyond the cores before this. */
const STUCK_CONVERSION_MS = 10_000;
/**
 * A round is the jobs that go to a thread in one message. Sending them singly would cost as much as the rules of a
 * small page, and the thread would idle between them.
 */
const ROUND = { jobs: 32, bytes: 4 * 2 ** 20 };
/** A byte takes about so many times as long to convert, and what a round has no time for must be sent again. */
const CONVERSION_WEIGHT = 6;
/** A hook that takes longer gains little from a round, and may be waiting for something that more threads would overlap. */
const QUICK_HOOK_MS = 2;
/** Loading is not held against the page, but it runs the top level of a hooks file, which may never end. */
const LOAD_MS = 60_000;
const IDLE_MS = 30_000;
/**
 * With a large young generation, a page's tree is mostly freed before the collector copies it. At the old generation's
 * limit the thread ends, and not the process.
 * A smaller range for code lets threads start under `ulimit -v`.
 */
const HEAP = { maxYoungGenerationSizeMb: 48, maxOldGenerationSizeMb: 2048, codeRangeSizeMb: 64 };

export interface Limit extends TimeLimit {
  /** How far the process's resident memory may grow while the job runs, if less than `memory.ts` allows any job. */
  megabytes?: number;
}

interface Ticket {
  job: Job;
  limit: Limit;
  /** The size of its body, if it may share a round: rules and pages may, and hooks while they are quick. */
  bytes?: number;
  /** It may be the one that took too much memory, so nothing runs beside it. */
  alone?: boolean;
  resolve(done: Done): void;
  reject(reason: unknown): void;
}

/** What one thread is doing. It does one job at a time, so that ending it costs no other page anything. */
interface Running {
  /** In the order of the round. One that has been put back to wait is unset. */
  tickets: (Ticket | undefined)[];
  startedAt: Round["startedAt"];
  stop: AbortController;
  sentAt: number;
  /** The least resident memory since then, in bytes. A thread that was just ended frees its own a little later. */
  leastRss: number;
  /** Another round has run at the same time. */
  hadCompany: boolean;
}

const waiting: Ticket[] = [];
const running = new Set<Running>();
let threads = 1;
let mostForConversions = Infinity;
/** How long the last job of each kind took. */
const lastMs = new Map<JobName, number>();
let pool: Promise<Tinypool> | undefined;
let ticker: NodeJS.Timeout | undefined;
let idle: NodeJS.Timeout | undefined;
let backlogMs = 0;
/** The least resident memory since the threads were new. */
let freshRss = Infinity;

async function openPool(): Promise<Tinypool> {
  const { Tinypool } = await import("tinypool");
  const opened = new Tinypool({
    filename: ENTRY.href,
    minThreads: 1,
    maxThreads: Math.max(MAX_THREADS, availableParallelism()),
    idleTimeout: IDLE_MS,
    execArgv: [],
    resourceLimits: HEAP,
    // With them a thread's timers and sockets would stand still between its jobs.
    useAtomics: false,
  });
  // A thread that dies between two jobs is replaced, and no page is at fault.
  return opened.on("error", () => {});
}

/** What hooks keep from page to page adds up, with no job at fault. So the threads are replaced before it is too much. */
async function readyPool(rss: number): Promise<Tinypool> {
  pool ??= openPool();
  const opened = await pool;
  freshRss = Math.min(freshRss, rss);
  if (rss - freshRss > allowedMb(freshRss) * 2 ** 20) {
    freshRss = Infinity;
    await opened.recycleWorkers();
  }
  return opened;
}

function closePool(): void {
  void pool?.then((opened) => opened.destroy()).catch(() => {});
  pool = undefined;
  threads = 1;
  mostForConversions = Infinity;
  backlogMs = 0;
  freshRss = Infinity;
}

const isHook = (ticket: Ticket | undefined): boolean => ticket?.job.name.endsWith("Hook") === true;

/** Puts a round's jobs back in the queue, except the one at `kept`. */
function putBack({ tickets }: Running, kept?: number): void {
  waiting.unshift(...tickets.flatMap((ticket, index) => (ticket && index !== kept ? ticket : [])));
  for (const index of tickets.keys()) if (index !== kept) tickets[index] = undefined;
}

/** The limit in MB, if the process has outgrown it. */
function outgrown(round: Running, ticket: Ticket): number | undefined {
  const rss = process.memoryUsage.rss();
  round.leastRss = Math.min(round.leastRss, rss);
  const megabytes = allowedMb(round.leastRss, ticket.limit.megabytes, isHook(ticket));
  return rss - round.leastRss > megabytes * 2 ** 20 ? megabytes : undefined;
}

/** Which of a round's jobs is under way; -1 if all are done. */
const placeIn = ({ startedAt }: Running): number => startedAt.findIndex((_, at) => Atomics.load(startedAt, at) >= 0n);

/** Memory is counted for the whole process, so each job that is under way is ended, and runs again by itself. */
function isolateAll(): void {
  // It may be only their number that was too much.
  mostForConversions = Math.max(2, running.size >> 1);
  threads = Math.min(threads, Math.max(MAX_THREADS, mostForConversions));
  for (const round of running) {
    const suspect = round.tickets[placeIn(round)];
    if (!suspect || round.stop.signal.aborted) continue;
    Object.assign(suspect, { alone: true, bytes: undefined });
    putBack(round);
    round.stop.abort();
  }
}

/** Ends the thread if its job must end. Returns how long that job has run. */
function watch(round: Running): number {
  const { tickets, startedAt, stop, sentAt } = round;
  const index = placeIn(round);
  const ticket = tickets[index];
  if (!ticket) return 0;
  const start = Atomics.load(startedAt, index);
  const { limit } = ticket;
  const spent = start > 0n ? Number(process.hrtime.bigint() - start) / 1e6 : 0;
  const tooLarge = outgrown(round, ticket);
  if (tooLarge && (round.hadCompany || index > 0)) {
    isolateAll();
    return 0;
  }
  let reason: unknown;
  if (limit.signal?.aborted) reason = limit.signal.reason;
  else if (spent > limit.leftMs) reason = tooSlow(limit);
  else if (tooLarge) reason = new Stopped("memory", `needs over ${tooLarge} MB of memory`);
  else if (index === 0 && start === 0n && performance.now() - sentAt > LOAD_MS) {
    reason = new Stopped("time", `did not load within ${LOAD_MS / 1000} s`);
  }
  // A hook that is done runs again only if its thread must end, since it may have effects.
  const holdsHook = tickets.slice(0, index).some(isHook);
  if (reason !== undefined || (spent > STUCK_MS && !holdsHook)) putBack(round, index);
  if (reason !== undefined) stop.abort(reason);
  return spent;
}

const converts = (ticket: Ticket | undefined): boolean => ticket !== undefined && CONVERSIONS.has(ticket.job.name);

/** Adds a thread if jobs have had to wait for long, or many conversions wait. */
function grow(spent: number[]): void {
  if (converts(waiting[MANY_CONVERSIONS - 1]) && threads < Math.min(mostForConversions, availableParallelism()))
    threads++;
  const first = [waiting[0], ...[...running].map(({ tickets }) => tickets[0])];
  // Rules also wait when it is the main thread that is behind, and then no other thread would help.
  const onlyRules = first.every((ticket) => !ticket || (ticket.bytes !== undefined && !converts(ticket)));
  const isBehind = waiting.length > 0 && (!onlyRules || spent.every((ms) => ms > 0));
  backlogMs = Math.max(0, backlogMs + (isBehind ? TICK_MS : -TICK_MS / 2));
  // More threads than cores help only to get past a job that is stuck.
  const stuckMs = converts(waiting[0]) ? STUCK_CONVERSION_MS : STUCK_MS;
  const spare = spent.some((ms) => ms > stuckMs) ? Infinity : availableParallelism() - threads;
  const enoughMs = spare === 1 && onlyRules ? LAST_CORE_BACKLOG_MS : BACKLOG_MS;
  if (threads >= MAX_THREADS || spare <= 0 || backlogMs < enoughMs) return;
  threads++;
  backlogMs = 0;
}

function tick(): void {
  grow([...running].map(watch));
  dispatch();
  if (running.size > 0) return;
  clearInterval(ticker);
  ticker = undefined;
  idle = setTimeout(closePool, IDLE_MS).unref();
}

/** The next job, and those after it that may go along, up to one thread's share. */
function takeRound(): Ticket[] {
  const most = Math.min(ROUND.jobs, Math.ceil(waiting.length / threads));
  let bytes = 0;
  const fitting = waiting.findIndex((ticket, index) => {
    bytes += (ticket.bytes ?? Infinity) * (converts(ticket) ? CONVERSION_WEIGHT : 1);
    return index === most || bytes > ROUND.bytes;
  });
  return waiting.splice(0, fitting < 0 ? most : Math.max(1, fitting)).filter(({ limit: { signal }, reject }) => {
    if (signal?.aborted) reject(signal.reason);
    return !signal?.aborted;
  });
}

function hasRoomFor(next: Ticket | undefined): boolean {
  if (!next || running.size === 0) return next !== undefined;
  if (next.alone || [...running].some(({ tickets }) => tickets[0]?.alone)) return false;
  return running.size < (converts(next) ? threads : Math.min(threads, MAX_THREADS));
}

function dispatch(): void {
  while (hasRoomFor(waiting[0])) {
    const tickets = takeRound();
    if (tickets.length > 0) void run(tickets);
  }
}

async function run(tickets: Ticket[]): Promise<void> {
  const startedAt = new BigInt64Array(new SharedArrayBuffer(8 * tickets.length));
  const leastRss = process.memoryUsage.rss();
  const stop = new AbortController();
  const round: Running = {
    tickets: [...tickets],
    startedAt,
    stop,
    sentAt: performance.now(),
    leastRss,
    hadCompany: false,
  };
  const { signal } = stop;
  running.add(round);
  if (running.size > 1) for (const one of running) one.hadCompany = true;
  try {
    const ready = await readyPool(leastRss);
    const done: Done[] = await ready.run({ jobs: tickets.map(({ job }) => job), startedAt }, { signal });
    for (const [index, ticket] of round.tickets.splice(0, done.length).entries()) ticket?.resolve(done[index] as Done);
    putBack(round);
  } catch (error) {
    const left = round.tickets.filter((ticket) => ticket !== undefined);
    const why = (error as NodeJS.ErrnoException | undefined)?.code === "ERR_WORKER_OUT_OF_MEMORY" ? "memory" : "crash";
    if (left.length === 1)
      left[0]?.reject(signal.aborted ? signal.reason : new Stopped(why, `crashed: ${messageOf(error)}`));
    // Whichever took the thread down will do so again, alone.
    else waiting.unshift(...left.map((ticket) => ({ ...ticket, bytes: undefined })));
  } finally {
    running.delete(round);
    dispatch();
  }
}

function bytesOf({ name, input }: Job): number | undefined {
  if (name === "archive") return (input as JobInput<"archive">).bytes;
  // A document has a limit of its own on memory.
  if (name === "extract" || name === "copy" || (CONVERSIONS.has(name) && name !== "document"))
    return (input as JobInput<"extract">).document.body.length;
  if ((lastMs.get(name) ?? Infinity) > QUICK_HOOK_MS) return undefined;
  if (name === "pageHook") return (input as JobInput<"pageHook">).page.document.body.length;
  return name === "requestHook" ? 0 : undefined;
}

function queue(job: Job, limit: Limit): Promise<Done> {
  clearTimeout(idle);
  ticker ??= setInterval(tick, TICK_MS);
  const bytes = bytesOf(job);
  return new Promise((resolve, reject) => {
    waiting.push({ job, limit, bytes, resolve, reject });
    // An idle thread would take each job alone, though more of them come in the same turn of the event loop.
    if (waiting.length === 1) setImmediate(dispatch);
  });
}

/** Rejects with `Stopped`, with what the job threw, or with the reason of the limit's signal. */
export async function inThread<Name extends JobName>(
  name: Name,
  input: JobInput<Name>,
  limit: Limit,
): Promise<JobOutput<Name>> {
  const job: Job = { name, input };
  const done = await (HAS_THREADS ? queue(job, limit) : (await import("./jobs.ts")).doJob(job));
  if ("error" in done) throw new Error(done.error);
  limit.leftMs -= done.ms;
  lastMs.set(name, done.ms);
  return done.output as JobOutput<Name>;
}
