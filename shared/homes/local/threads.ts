// Selectors cost ten times what the rest of a page does, so they are spread over the machine's cores.
import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { Extraction, Extractor } from "../../extract/types.ts";
import type { RequestDetails, Spec } from "../../spec/types.ts";
import type { Document } from "../../web/types.ts";

export interface Job {
  document: Omit<Document, "body"> & { body: Uint8Array };
  request?: RequestDetails;
}

export type Reply = { extraction: Extraction } | { error: string };

/** The build puts it beside this module's bundle. Run from source, all extraction stays in one thread. */
const ENTRY = new URL("./extract-thread.js", import.meta.url);
const MAX_THREADS = 8;
/** A thread takes about this long to start, so a crawl that extracts less never starts one. */
const WORTH_THREADS_MS = 200;
/** A thread has its next job at hand, and need not wait for the main thread's turn. */
const JOBS_A_THREAD = 3;
/** A page's tree then dies young, and is never copied. */
const YOUNG_MB = 128;

interface Task {
  job: Job;
  resolve(extraction: Extraction): void;
  reject(error: Error): void;
}

/** For one spec. */
export class ExtractorThreads {
  readonly #size = availableParallelism() > 1 && existsSync(ENTRY) ? Math.min(availableParallelism(), MAX_THREADS) : 0;
  readonly #threads = new Map<Worker, Task[]>();
  readonly #waiting: Task[] = [];
  #spentMs = 0;

  readonly extract: Extractor = async (spec, document, request) => {
    if (this.#size === 0 || this.#spentMs < WORTH_THREADS_MS) {
      const { extractItems } = await import("../../extract/items.ts");
      const startedAt = performance.now();
      return extractItems(spec, document, request).finally(() => {
        this.#spentMs += performance.now() - startedAt;
      });
    }
    return new Promise((resolve, reject) => {
      this.#waiting.push({ job: { document, request }, resolve, reject });
      this.#dispatch(spec);
    });
  };

  async close(): Promise<void> {
    this.#waiting.length = 0;
    await Promise.all([...this.#threads.keys()].map((thread) => thread.terminate()));
  }

  #dispatch(spec: Spec): void {
    while (this.#waiting.length) {
      if (this.#threads.size < this.#size) this.#start(spec);
      const [thread, tasks] = [...this.#threads].reduce((a, b) => (b[1].length < a[1].length ? b : a));
      if (tasks.length >= JOBS_A_THREAD) return;
      const task = this.#waiting.shift() as Task;
      tasks.push(task);
      const { document, request } = task.job;
      const body = new Uint8Array(document.body);
      thread.postMessage({ document: { ...document, body }, request } satisfies Job, [body.buffer]);
    }
  }

  #start(spec: Spec): void {
    const thread = new Worker(ENTRY, {
      workerData: spec,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_MB },
    });
    const tasks: Task[] = [];
    this.#threads.set(thread, tasks);
    thread.on("message", (reply: Reply) => {
      const task = tasks.shift();
      if ("error" in reply) task?.reject(new Error(reply.error));
      else task?.resolve(reply.extraction);
      this.#dispatch(spec);
    });
    // A page that takes a thread down, by running it out of memory, costs only itself.
    thread.on("error", (error) => {
      this.#threads.delete(thread);
      tasks.shift()?.reject(error);
      this.#waiting.unshift(...tasks.splice(0));
      this.#dispatch(spec);
    });
  }
}
