// Hooks that a program gives as an object. They close over its variables, and so must run in its thread.
import { createContext, Script } from "node:vm";
import { messageOf, UsageError } from "../errors.ts";
import { callPage, callRequest } from "../user-code/call.ts";
import { checkHooks, explained } from "../user-code/module.ts";
import { HOOK_NAMES, type Hooks } from "../user-code/types.ts";
import type { HookRunner } from "./hooks.ts";
import { type TimeLimit, tooSlow } from "./time-limit.ts";

const CALL = new Script("call()");
const context = createContext({});

/** Here a loop can be ended only until the hook's first `await`. After that, only a wait can be given up. */
function stoppable(hooks: Hooks, endsAt: number): Hooks {
  const wrapped = HOOK_NAMES.filter((name) => hooks[name]).map((name) => [
    name,
    (argument: never): unknown => {
      context.call = () => hooks[name]?.(argument);
      return CALL.runInContext(context, { timeout: Math.max(1, Math.ceil(endsAt - performance.now())) });
    },
  ]);
  return Object.fromEntries(wrapped);
}

function placeOf(error: unknown): string {
  const frames = String((error as Error | undefined)?.stack).matchAll(
    /^ +at (?:.* \()?(?!node:)(.*[\\/].*):(\d+):\d+\)?$/gm,
  );
  const own = new URL(".", import.meta.url).href;
  const [, file, line] = [...frames].find(([, at = ""]) => !at.startsWith(own) && !at.includes("node_modules")) ?? [];
  return file ? `${file.replace(/.*[\\/]/, "")}:${line}` : "the hooks";
}

async function within<T>(hooks: Hooks, limit: TimeLimit, call: (hooks: Hooks) => Promise<T>): Promise<T> {
  const late = (): Error => new Error(`the hooks ${tooSlow(limit).message}`);
  const endsAt = performance.now() + limit.leftMs;
  let timer: NodeJS.Timeout | undefined;
  const timeIsUp = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(late()), Math.max(0, limit.leftMs));
  });
  const called = call(stoppable(hooks, endsAt)).catch((error) => {
    throw error?.code === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? late() : new Error(explained(error, placeOf(error)));
  });
  return Promise.race([called, timeIsUp]).finally(() => clearTimeout(timer));
}

export function objectHooks(given: unknown): HookRunner {
  let hooks: Hooks;
  try {
    hooks = checkHooks(given);
  } catch (error) {
    throw new UsageError(`"hooks": ${messageOf(error).replace(" as the default export", "")}`);
  }
  return {
    has: HOOK_NAMES.filter((name) => hooks[name]),
    request: (request, limit) => within(hooks, limit, (own) => callRequest(own, request)),
    // With a copy of the body, since the crawl has yet to store it.
    page: ({ document, ...page }, limit) =>
      within(hooks, limit, (own) =>
        callPage(own, { ...page, document: { ...document, body: Buffer.from(document.body) } }),
      ),
  };
}
