// Fetches a few pages of a spec from this machine, and stores nothing. `try` and `learn` both do that.
import { type TrialOptions, type TriedPage, trySpec } from "../crawl/control/try.ts";
import { checkBrowser, lazyRenderer } from "../homes/common/renderer.ts";
import { systemClock, systemRandom } from "../homes/common/system.ts";
import type { Spec } from "../spec/types.ts";
import { extractInThread } from "../threads/extractor.ts";
import { createFetcher } from "../web/http/fetcher.ts";

export type HereOptions = Partial<
  Pick<TrialOptions, "signal" | "allowPrivate" | "publicOnly" | "limit" | "urls" | "fetcher">
>;

export async function* tryHere(spec: Spec, options: HereOptions): AsyncGenerator<TriedPage> {
  const { signal = new AbortController().signal, allowPrivate = false, limit = 1, urls } = options;
  const hooks = spec.hooks && (await (await import("../threads/file-hooks.ts")).fileHooks(spec.hooks));
  if (spec.render) await checkBrowser();
  const renderer = lazyRenderer();
  const { fetch, close } = createFetcher();
  try {
    yield* trySpec(spec, {
      fetcher: options.fetcher ?? fetch,
      extractor: extractInThread,
      hooks: hooks ? async () => hooks : undefined,
      renderer,
      clock: systemClock,
      random: systemRandom,
      signal,
      allowPrivate,
      publicOnly: options.publicOnly,
      limit,
      urls,
    });
  } finally {
    await Promise.all([renderer.close(), close()]);
  }
}
