// The jobs that run a user's hooks.

import { AsyncLocalStorage } from "node:async_hooks";
import { Console } from "node:console";
import { isMainThread } from "node:worker_threads";
import { kept } from "../memoize.ts";
import { callPage, callRequest, type PageInput, type PageOutput } from "../user-code/call.ts";
import { type LoadedHooks, loadHooks } from "../user-code/module.ts";
import { type CompiledHooks, HOOK_NAMES, type HookName, type HookRequest, type Hooks } from "../user-code/types.ts";
import { type Parcel, unwrap } from "./parcel.ts";

const loaded = kept(loadHooks);

/** Fails the call that an error came from, if that is still running. */
const blame = new AsyncLocalStorage<(error: unknown) => void>();

if (!isMainThread) {
  // Stdout may be an export.
  globalThis.console = new Console(process.stderr);
  // The pool would not notice a thread that just ends.
  process.exit = () => {
    throw new Error("a hook may not call process.exit");
  };
  // Left alone, an error from one page's timer would end the thread while it has another page.
  process.on("uncaughtException", (error) => (blame.getStore() ?? console.error)(error));
}

const open = (parcel: Parcel<CompiledHooks>): Promise<LoadedHooks> => loaded(unwrap(parcel));

function calling<T>({ hooks, explain }: LoadedHooks, call: (hooks: Hooks) => Promise<T>): () => Promise<T> {
  return () =>
    new Promise((resolve, reject) => {
      let ended = false;
      const fail = (error: unknown): void => {
        if (ended) console.error(`A hook threw after it had returned: ${explain(error)}`);
        else reject(new Error(explain(error)));
      };
      void blame
        .run(fail, call, hooks)
        .then(resolve, fail)
        .finally(() => {
          ended = true;
        });
    });
}

export const names = (hooks: Parcel<CompiledHooks>) => async (): Promise<HookName[]> => {
  const given = (await open(hooks)).hooks;
  return HOOK_NAMES.filter((name) => given[name]);
};

export const request = async (
  hooks: Parcel<CompiledHooks>,
  given: HookRequest,
): Promise<() => Promise<HookRequest["headers"]>> => calling(await open(hooks), (own) => callRequest(own, given));

export const page = async (hooks: Parcel<CompiledHooks>, given: PageInput): Promise<() => Promise<PageOutput>> =>
  calling(await open(hooks), (own) => callPage(own, given));
