// Hooks as the engine calls them. Those from a file run in threads; an object's functions cannot leave their own.
import { messageOf, UsageError } from "../errors.ts";
import type { PageInput, PageOutput } from "../user-code/call.ts";
import type { CompiledHooks, HookName, HookRequest } from "../user-code/types.ts";
import { wrap } from "./parcel.ts";
import { inThread } from "./pool.ts";
import { Stopped, type TimeLimit, timeLimitOf } from "./time-limit.ts";

/** Each call rejects with words for the record's `detail`. */
export interface HookRunner {
  has: HookName[];
  /** Gives the headers to send. */
  request(request: HookRequest, limit: TimeLimit): Promise<HookRequest["headers"]>;
  /** Runs `page`, and then `item`. */
  page(input: PageInput, limit: TimeLimit): Promise<PageOutput>;
}

/** Loads the hooks once, and refuses those that do not load. */
export async function hooksInThreads(compiled: CompiledHooks): Promise<HookRunner> {
  const hooks = wrap(compiled);
  const worded = (error: unknown): never => {
    throw error instanceof Stopped ? new Error(`the hooks in ${compiled.name} ${error.message}`) : error;
  };
  const has = await inThread("loadHooks", { hooks }, timeLimitOf({ timeout: Infinity }))
    .catch(worded)
    .catch((error: unknown) => {
      throw new UsageError(`the hooks do not load: ${messageOf(error)}`);
    });
  return {
    has,
    request: (request, limit) => inThread("requestHook", { hooks, request }, limit).catch(worded),
    page: (page, limit) => inThread("pageHook", { hooks, page }, limit).catch(worded),
  };
}
