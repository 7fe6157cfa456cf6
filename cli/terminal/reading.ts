// What the commands that read a whole crawl share.
import type { Results } from "../../shared/crawl/read/results.ts";
import { newestOf } from "../../shared/crawl/read/series.ts";
import type { Crawls } from "../../shared/service/crawls.ts";
import { EXIT } from "./context.ts";
import { say } from "./terminal.ts";
import { collectSooner } from "./tuning.ts";

/** One damaged object costs only what it holds, but the command must not report success. */
export function reportDamage({ message }: Error): void {
  say(`error: ${message}\nWhat it holds is left out.`);
  process.exitCode = EXIT.failed;
}

/** Opens a crawl's results, and warns if they are not all that the spec asked for. */
export async function readCrawl(crawls: Crawls, id?: string, label?: string): Promise<Results> {
  collectSooner();
  const crawl = await crawls.find(id, label);
  const newest = label === undefined ? crawl : await newestOf(crawls.home, label);
  if (newest.run !== crawl.run)
    say(`This is crawl ${crawl.id}: the series' newest, ${newest.id}, is not good or has not finished.`);
  const { state } = await crawls.status(crawl);
  if (state !== "finished")
    say(`Crawl ${crawl.id} has not finished (its state is ${state}), so these results are partial.`);
  return crawls.results(crawl, { onDamage: reportDamage });
}
