// Follows a crawl to its end, for `crawl`, `resume` and `retry`.

import { follow } from "../shared/crawl/read/follow.ts";
import { openResults } from "../shared/crawl/read/results.ts";
import { counterOf, toStatus } from "../shared/crawl/read/status.ts";
import { readDefinition } from "../shared/crawl/stored/definition.ts";
import type { Crawl, Status } from "../shared/crawl/stored/model.ts";
import { addTallies } from "../shared/crawl/stored/pack.ts";
import type { Home } from "../shared/crawl/stored/ports.ts";
import { StoreError } from "../shared/errors.ts";
import type { HomeOptions } from "../shared/homes/open.ts";
import { unmatched } from "../shared/spec/rules.ts";
import type { Tallies } from "../shared/spec/types.ts";
import { commandLine, EXIT } from "./context.ts";
import { ProgressView, pageLine } from "./progress.ts";
import { statusLines, Troubles } from "./summary.ts";
import { say } from "./terminal.ts";
import { tuneForCrawling } from "./tuning.ts";

export interface FollowOptions extends HomeOptions {
  quiet?: boolean;
}

function nextSteps(options: HomeOptions, { id, state, counts, items }: Status, retryable: number): string[] {
  const commands = [
    commandLine(options, "export", items ? "items" : "pages", "--crawl", id),
    counts.httpError + counts.failed > 0 && commandLine(options, "report", id, "--to", "report.html"),
    retryable > 0 && state === "finished" && commandLine(options, "retry", id),
  ];
  return ["Next:", ...commands.filter((command) => command !== false).map((command) => `  ${command}`)];
}

/** Whether all that is `ok` is the sitemaps that the crawl looked for by itself. */
async function onlySitemaps(home: Home, crawl: Crawl): Promise<boolean> {
  const results = await openResults(home, crawl);
  for await (const { role } of results.pages({ where: ({ outcome }) => outcome === "ok" })) {
    if (role !== "sitemap") return false;
  }
  return true;
}

/**
 * Prints the pages and the summary, and sets the exit code. Returns the status if the crawl has ended.
 * With `isNew` every page of this pass gets its line; otherwise those recorded before now do not.
 */
export async function followToEnd(
  home: Home,
  crawl: Crawl,
  options: FollowOptions,
  { signal, isNew = false }: { signal: AbortSignal; isNew?: boolean },
): Promise<Status | undefined> {
  if (home.drive) tuneForCrawling();
  const { spec } = await readDefinition(home.blobs, crawl.run);
  const before = await counterOf(home, crawl);
  const resume = commandLine(options, "resume", crawl.id);
  const view = new ProgressView();
  const troubles = new Troubles(spec);
  const tallies: Tallies = {};
  let status = toStatus(crawl, before);
  let retryable = 0;
  try {
    for await (const progress of follow(home, crawl, { signal, onNotice: (text) => view.notice(text) })) {
      status = progress.status;
      addTallies(tallies, progress.tallies);
      if (progress.pass < before.pass) continue;
      retryable += progress.retryable;
      for (const page of progress.pages) troubles.add(page);
      const shown = !options.quiet && (isNew || progress.settles > before.settles);
      view.show(status, shown ? progress.pages.map(pageLine) : []);
    }
  } catch (error) {
    if (error instanceof StoreError) error.message += `\nWhat was recorded is kept. To go on: ${resume}`;
    throw error;
  } finally {
    view.clear();
  }

  say(statusLines(status, spec).join("\n"));
  if (status.state === "running") {
    const cancel = commandLine(options, "cancel", crawl.id);
    say(
      home.drive
        ? `Interrupted. To go on: ${resume}`
        : `It goes on in AWS. To follow it: ${resume}\nTo stop it: ${cancel}`,
    );
    process.exitCode = EXIT.interrupted;
    return undefined;
  }
  const results = `Results: ${home.locate(crawl)}`;
  say([...troubles.lines(), ...unmatched(spec, tallies), results, ...nextSteps(options, status, retryable)].join("\n"));
  const { total, ok } = status.counts;
  const fruitless = total > 0 && (ok === 0 || (spec.sitemaps && (await onlySitemaps(home, crawl))));
  if (status.state !== "finished" || fruitless) process.exitCode = EXIT.failed;
  return status;
}
