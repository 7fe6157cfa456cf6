// What a thread can be asked to do. Each job first loads what it needs, which is not held against the page, and
// gives the work that is timed.

import { messageOf } from "../errors.ts";
import type { ContentOptions } from "../extract/compare/content.ts";
import type { Lesson } from "../learn/page/types.ts";
import type { MarkdownOptions } from "../markdown/markdown.ts";
import { once } from "../memoize.ts";
import { ruleAt } from "../spec/rules.ts";
import type { RequestDetails, Spec } from "../spec/types.ts";
import type { PageInput } from "../user-code/call.ts";
import type { CompiledHooks, HookRequest } from "../user-code/types.ts";
import { asBuffer, type Document } from "../web/types.ts";
import type { Exchange } from "../web/warc/exchange.ts";
import type { CopyJob } from "./copy-job.ts";
import type { DocumentJob } from "./document-job.ts";
import { type Parcel, unwrap } from "./parcel.ts";

interface Answered {
  spec: Parcel<Spec>;
  document: Document;
  request?: RequestDetails;
}

interface Hooked {
  hooks: Parcel<CompiledHooks>;
}

const hookJobs = once(() => import("./hook-jobs.ts"));
const copyJob = once(() => import("./copy-job.ts"));
const loadExchange = once(() => import("../web/warc/exchange.ts"));
const loadContent = once(() => import("../extract/compare/content.ts"));
const loadMarkdown = once(() => import("../markdown/markdown.ts"));
const loadPlaces = once(() => import("../markdown/places.ts"));
const loadRules = once(async () => {
  await Promise.all([import("../extract/fields/css.ts"), import("../extract/fields/jsonpath.ts")]);
  return import("../extract/items.ts");
});

const revived = (document: Document): Document => ({ ...document, body: asBuffer(document.body) });

export const JOBS = {
  async extract({ spec, document, request }: Answered) {
    const [{ extractItems }, opened] = [await loadRules(), unwrap(spec)];
    return () => extractItems(opened, document, request);
  },

  async content({ document, options }: { document: Document; options: ContentOptions }) {
    const { contentOf } = await loadContent();
    return () => contentOf(revived(document), options);
  },

  async markdown({ document, options }: { document: Document; options: MarkdownOptions }) {
    const { toMarkdown } = await loadMarkdown();
    return () => toMarkdown(revived(document), options);
  },

  async placedMarkdown({ document, options }: { document: Document; options: MarkdownOptions }) {
    const { toPlacedMarkdown } = await loadPlaces();
    return () => toPlacedMarkdown(revived(document), options);
  },

  async marks({ document, options }: { document: Document; options: MarkdownOptions }) {
    const { marksOf } = await loadMarkdown();
    return () => marksOf(revived(document), options);
  },

  async document(job: DocumentJob) {
    const { convertDocument } = await import("./document-job.ts");
    return () => convertDocument({ ...job, document: revived(job.document) });
  },

  async copy(job: CopyJob) {
    const { copyFile } = await copyJob();
    return () => copyFile({ ...job, document: revived(job.document) });
  },

  async archive(exchange: Exchange) {
    const { recordsOf } = await loadExchange();
    return () => recordsOf(exchange);
  },

  async learn(lesson: Lesson) {
    const { learn } = await import("../learn/learn.ts");
    return () => learn(lesson);
  },

  /** Only the request that comes after this answer, for when its items cannot be had. */
  async following({ spec, document, request }: Required<Answered>) {
    const [{ extractItems }, bare] = [await loadRules(), { ...structuredClone(unwrap(spec)), extract: undefined }];
    const rule = ruleAt(bare, request.place);
    if (typeof rule === "object") rule.items = undefined;
    return async () => (await extractItems(bare, document, request)).following;
  },

  loadHooks: async ({ hooks }: Hooked) => (await hookJobs()).names(hooks),
  requestHook: async ({ hooks, request }: Hooked & { request: HookRequest }) =>
    (await hookJobs()).request(hooks, request),
  pageHook: async ({ hooks, page }: Hooked & { page: PageInput }) =>
    (await hookJobs()).page(hooks, { ...page, document: revived(page.document) }),
};

export type JobName = keyof typeof JOBS;
export type JobInput<Name extends JobName> = Parameters<(typeof JOBS)[Name]>[0];
export type JobOutput<Name extends JobName> = Awaited<ReturnType<Awaited<ReturnType<(typeof JOBS)[Name]>>>>;

export interface Job {
  name: JobName;
  input: unknown;
}

/** Jobs that go to a thread in one message, and are done one after the other. */
export interface Round {
  jobs: Job[];
  /** For each job, in shared memory: when its timed work began, by `process.hrtime`. 0 before, and -1 after. */
  startedAt: BigInt64Array;
}

/** An error is passed back as a value, which tells it from the death of the thread. */
export type Done = { output: unknown; ms: number } | { error: string };

/** No job is begun later than this, so that those which are done do not wait long. */
const ROUND_MS = 100;

export async function doJob({ name, input }: Job, mark?: (startedAt: bigint) => void): Promise<Done> {
  try {
    const work = await JOBS[name](input as never);
    const start = process.hrtime.bigint();
    mark?.(start);
    const output = await work();
    return { output, ms: Number(process.hrtime.bigint() - start) / 1e6 };
  } catch (error) {
    return { error: messageOf(error) };
  } finally {
    // Its time is over, however long the answer then waits for a busy main thread.
    mark?.(-1n);
  }
}

/** Does the first job, and as many more as there is time for. */
export async function doRound({ jobs, startedAt }: Round): Promise<Done[]> {
  const end = performance.now() + ROUND_MS;
  const done: Done[] = [];
  for (const [index, job] of jobs.entries()) {
    done.push(await doJob(job, (time) => Atomics.store(startedAt, index, time)));
    if (performance.now() > end) break;
  }
  return done;
}
