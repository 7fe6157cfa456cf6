// The time after which the watcher ends a crawl as failed. Only a home with a watcher has one.
import { ConflictError, UsageError } from "../../errors.ts";
import { counterOf } from "../read/status.ts";
import { putJson, readDefinition } from "../stored/definition.ts";
import { blobKeys } from "../stored/keys.ts";
import type { Crawl } from "../stored/model.ts";
import type { Home } from "../stored/ports.ts";
import { MAX_DEADLINE } from "../warnings/deadline.ts";

/** Counted like the spec's, from the start of the pass. The spec stays as it was, so a repeated start is still the same. */
export async function extendDeadline(home: Home, crawl: Crawl, seconds: number): Promise<void> {
  if (!(seconds >= 1 && seconds <= MAX_DEADLINE)) {
    throw new UsageError(`the deadline must be a number of seconds from 1 to ${MAX_DEADLINE}`);
  }
  const { state } = await counterOf(home, crawl);
  if (state !== "running") {
    throw new ConflictError(`the crawl "${crawl.id}" is ${state}, and only a running crawl's deadline can be extended`);
  }
  const definition = await readDefinition(home.blobs, crawl.run);
  const { deadline = definition.spec.deadline } = definition;
  if (seconds < deadline) {
    throw new UsageError(
      `the deadline is ${deadline} s after the crawl's start, and can only be extended: cancel ends it now`,
    );
  }
  await putJson(home.blobs, blobKeys.spec(crawl.run), { ...definition, deadline: seconds });
}
