// Where an export does the work for each page that need never be stopped.
import { availableParallelism } from "node:os";
import type { Results } from "../../crawl/read/results.ts";
import { JOBS, type JobInput, type JobName, type JobOutput } from "../../threads/jobs.ts";
import { inThread } from "../../threads/pool.ts";

/** A crawl of this size has about a second of such work. For less, a thread costs more than it saves. */
export const LONG_BYTES = 80 * 2 ** 20;
/** However small a page is, it costs about as much as so many more bytes would. */
const PAGE_BYTES = 10_000;
/** A larger body is not copied to a thread and back. */
const MAX_SENT_BYTES = 32 * 2 ** 20;

/** In threads for a large crawl, and in this one for a small crawl. The function is told the size of each body. */
export async function spread<Name extends JobName>(
  results: Results,
  name: Name,
): Promise<(input: JobInput<Name>, bytes: number, signal: AbortSignal) => Promise<JobOutput<Name>>> {
  const status = await results.status();
  const isLong = availableParallelism() > 1 && status.bytes + status.counts.ok * PAGE_BYTES > LONG_BYTES;
  const here = async (input: JobInput<Name>): Promise<unknown> => (await JOBS[name](input as never))();
  return (input, bytes, signal) =>
    isLong && bytes <= MAX_SENT_BYTES
      ? inThread(name, input, { seconds: Infinity, leftMs: Infinity, signal })
      : (here(input) as Promise<JobOutput<Name>>);
}
