// What an export would print, for a download.
import { PassThrough } from "node:stream";
import type { Results } from "../crawl/read/results.ts";
import { type ExportOptions, prepareExport } from "./export.ts";

/** Leaving the loop stops the export. */
export async function* printedText(results: Results, what: string, options: ExportOptions): AsyncGenerator<string> {
  const stdout = new PassThrough({ encoding: "utf8" });
  const left = new AbortController();
  const signal = options.signal ? AbortSignal.any([left.signal, options.signal]) : left.signal;
  const run = await prepareExport(what, { ...options, stdout, signal, errorRows: true });
  const done = run(results).finally(() => stdout.end());
  const ended = done.catch(() => {});
  try {
    yield* stdout.iterator({ destroyOnReturn: false });
    await done;
  } finally {
    left.abort();
    // A write that waits for room would never see the signal.
    stdout.resume();
    await ended;
  }
}
