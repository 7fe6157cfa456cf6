// Calls a user's hooks. They run before the commit, so a replay never calls them.
import { LRUCache } from "lru-cache";
import type { Feature } from "../../crawl/fetch/feature.ts";
import type { Layer, Send } from "../../crawl/fetch/send.ts";
import { hideInMessage, secretsOfHeaders } from "../../crawl/rules/secrets.ts";
import { messageOf } from "../../errors.ts";
import type { Spec } from "../../spec/types.ts";
import type { HookRunner } from "../../threads/hooks.ts";
import { hookPage } from "../../threads/page-hook.ts";
import { timeLimitOf } from "../../threads/time-limit.ts";
import { baseName, pickHooks } from "../../user-code/names.ts";

/** More than a worker has requests under way. */
const URLS_KEPT = 5000;

/** By URL, the secrets in the headers that the hook has set, which the answer may repeat. */
type Added = LRUCache<string, string[]>;

/** A request whose hook fails is not sent. */
const requestHook =
  (spec: Spec, hooks: () => Promise<HookRunner>, added: Added): Layer<Send> =>
  (next) =>
  async (request) => {
    const { url, method, headers, body, signal, purpose } = request;
    try {
      const runner = purpose === "robots" ? undefined : await hooks();
      if (runner?.has.includes("request")) {
        request.headers = await runner.request({ url, method, headers, body }, timeLimitOf(spec, signal));
        const own = Object.entries(request.headers).filter(([name, value]) => headers[name] !== value);
        added.set(request.entry?.url ?? url, secretsOfHeaders(Object.fromEntries(own)));
      }
    } catch (error) {
      if (signal.aborted) return { reason: "aborted", detail: "the crawl was stopped", transient: true };
      // The cookies of a login that fails are known nowhere else.
      return { reason: "hook", detail: hideInMessage(secretsOfHeaders(headers), messageOf(error)), transient: false };
    }
    return next(request);
  };

export const feature: Feature = {
  start({ home, files, spec, settings }) {
    settings.hooksFile = pickHooks(spec.hooks as string, home.kind === "aws" ? (home.hooks ?? []) : files, home.kind);
    spec.hooks = baseName(settings.hooksFile);
  },

  async stages(visitor) {
    const { spec } = visitor;
    const name = spec.hooks as string;
    const hooks = async (): Promise<HookRunner> =>
      visitor.hooks?.(name) ?? Promise.reject(new Error(`the hooks ${name} are not known here`));
    // Each request reports hooks that cannot be loaded.
    const runner = await hooks().catch(() => undefined);
    const added: Added = new LRUCache({ max: URLS_KEPT });
    return {
      // A `request` hook may sign requests.
      signsIn: runner?.has.includes("request") ?? true,
      sendLast: requestHook(spec, hooks, added),
      secrets: (urls) => ({ tokens: urls.flatMap((url) => added.get(url) ?? []), cookies: [] }),
      extract: ({ entry: { role }, answer: { status, headers } }, document, reading, limit) =>
        hookPage({ spec, hooks }, { role, status, headers, document }, reading, limit),
    };
  },
};
