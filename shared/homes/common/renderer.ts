import type { BrowserOptions } from "../../browser/browser.ts";
import type { Renderer } from "../../browser/types.ts";

/** Loads no code for the browser until a page needs it. */
export function lazyRenderer(options?: BrowserOptions): Renderer {
  let loaded: Promise<Renderer> | undefined;
  const load = (): Promise<Renderer> => {
    loaded ??= import("../../browser/browser.ts").then(({ createRenderer }) => createRenderer(options));
    return loaded;
  };
  return {
    render: async (job) => (await load()).render(job),
    signIn: async (job) => (await load()).signIn(job),
    close: async () => (await loaded)?.close(),
  };
}

/** Throws a `UsageError` if this machine has no browser. */
export async function checkBrowser(): Promise<void> {
  (await import("../../browser/find.ts")).findBrowser();
}
