// All of the product that the simulation calls.
export { cancelCrawl, deleteCrawl, resumeCrawl, retryCrawl } from "../../../shared/crawl/control/commands.ts";
export { finish } from "../../../shared/crawl/control/finish.ts";
export { startCrawl } from "../../../shared/crawl/control/start.ts";
export { review } from "../../../shared/crawl/control/watch.ts";
export { Overlap } from "../../../shared/crawl/fetch/overlap.ts";
export { openResults } from "../../../shared/crawl/read/results.ts";
export { statusOf } from "../../../shared/crawl/read/status.ts";
export { drain } from "../../../shared/crawl/receive/drain.ts";
export { Invocation, Silence, takeMore } from "../../../shared/crawl/receive/invocation.ts";
export { groupsToRun } from "../../../shared/crawl/receive/suspects.ts";
export { createWorker } from "../../../shared/crawl/step/worker.ts";
export { ConflictError, NotFoundError, StoreError } from "../../../shared/errors.ts";
export { LocalQueue } from "../../../shared/homes/local/queue.ts";
export { Runner } from "../../../shared/homes/local/runner.ts";
