// A small PDF or docx can unpack to gigabytes, or never end. So each is converted in a thread that can be stopped.
import { existsSync } from "node:fs";
import { extname } from "node:path";
import pLimit from "p-limit";
import type Tinypool from "tinypool";
import { messageOf } from "../../errors.ts";
import { Unconvertible } from "../../markdown/documents/formats.ts";
import type { Converted } from "../../markdown/markdown.ts";
import type { DocumentJob, DocumentReply } from "./document-thread.ts";

const MAX_MEGABYTES = 512;
const TICK_MS = 25;
const IDLE_MS = 5000;

const ENTRY = new URL(`./document-thread${extname(import.meta.url)}`, import.meta.url);
/** Run from source, or bundled again by someone else, there is no file that a thread could run. */
const HAS_THREAD = !ENTRY.pathname.endsWith(".ts") && existsSync(ENTRY);

/** One at a time, so that the memory which the process gains is this document's. */
const turn = pLimit(1);
let pool: Tinypool | undefined;
let idle: NodeJS.Timeout | undefined;

async function closePool(): Promise<void> {
  const open = pool;
  pool = undefined;
  await open?.destroy().catch(() => {});
}

async function inThread(job: DocumentJob, seconds: number): Promise<DocumentReply> {
  clearTimeout(idle);
  const { Tinypool } = await import("tinypool");
  pool ??= new Tinypool({
    filename: ENTRY.href,
    minThreads: 1,
    maxThreads: 1,
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: 2 * MAX_MEGABYTES },
  }).on("error", () => {});

  const tooLarge: DocumentReply = { why: "too large", detail: `it needs over ${MAX_MEGABYTES} MB of memory` };
  const stop = new AbortController();
  const [startedAt, ceiling] = [performance.now(), process.memoryUsage.rss() + MAX_MEGABYTES * 2 ** 20];
  // A thread's own limit covers its heap, but not the buffers into which a stream is unpacked.
  const watch = setInterval(() => {
    if (process.memoryUsage.rss() > ceiling) stop.abort(tooLarge);
    else if (performance.now() - startedAt > seconds * 1000) {
      stop.abort({ why: "too slow", detail: `it takes over ${seconds} s` });
    }
  }, TICK_MS);
  try {
    return await pool.run(job, { signal: stop.signal });
  } catch (error) {
    await closePool();
    if (stop.signal.aborted) return stop.signal.reason;
    const isFull = (error as NodeJS.ErrnoException).code === "ERR_WORKER_OUT_OF_MEMORY";
    return isFull ? tooLarge : { why: "broken", detail: messageOf(error) };
  } finally {
    clearInterval(watch);
    idle = setTimeout(closePool, IDLE_MS).unref();
  }
}

/** Rejects with `Unconvertible`. */
export async function convertDocument(job: DocumentJob, seconds: number): Promise<Converted> {
  const reply = await (HAS_THREAD ? turn(inThread, job, seconds) : (await import("./document-thread.ts")).default(job));
  if ("why" in reply) throw new Unconvertible(reply.why, reply.detail);
  return reply;
}
