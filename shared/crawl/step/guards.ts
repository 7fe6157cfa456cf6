// The login comes before every batch, the one with the seeds included.

import { logInFirst } from "../../features/session/stages.ts";
import type { Fetched } from "../fetch/batch.ts";
import { blobKeys } from "../stored/keys.ts";
import type { Entry } from "../stored/model.ts";
import type { Attempt } from "./begin.ts";
import type { OpenRun } from "./worker.ts";

/**
 * What takes the place of fetching once the login has failed: the entries are abandoned, so the pass soon ends, and
 * the next one takes them up again. A `retry` entry is what does that, so it alone must run.
 */
export async function unlessLoggedIn(
  { run, visitor }: OpenRun,
  { entries }: Attempt,
  pass: number,
  signal?: AbortSignal,
): Promise<(Fetched & { abandoned: Entry[] }) | undefined> {
  if (!visitor.session) return undefined;
  const failure = await logInFirst(visitor, pass, signal);
  const abandoned = entries.filter(({ kind }) => kind !== "retry");
  if (failure === undefined || !abandoned.length) return undefined;
  // Whoever finishes the crawl may not read the session.
  await run.ports.blobs.put(blobKeys.loginFailure(run.id, pass), Buffer.from(failure), "text/plain");
  const leftovers = [{ host: "", entries: entries.filter(({ kind }) => kind === "retry") }];
  return { visits: [], sitemaps: [], leftovers, progressed: true, abandoned };
}
