// Follows a crawl to its end, for `crawl`, `resume` and `retry`.

import { hasChanged, takesItems } from "../../shared/crawl/read/changes.ts";
import { flawsOf } from "../../shared/crawl/read/good.ts";
import { bareRecords, progressOf } from "../../shared/crawl/read/progress.ts";
import { counterOf, toStatus } from "../../shared/crawl/read/status.ts";
import type { Crawl, Status } from "../../shared/crawl/stored/model.ts";
import { OWN_LOSSES } from "../../shared/crawl/warnings/losses.ts";
import { StoreError } from "../../shared/errors.ts";
import type { HomeOptions } from "../../shared/homes/open.ts";
import type { Crawls } from "../../shared/service/crawls.ts";
import type { Spec } from "../../shared/spec/types.ts";
import { tellBroken } from "./broken.ts";
import { commandLine, EXIT } from "./context.ts";
import { pageLine, showCrawl } from "./progress.ts";
import { reportDamage } from "./reading.ts";
import { Reasons, statusLines } from "./summary.ts";
import { say } from "./terminal.ts";

import { startWaiting, stopWaiting } from "./waiting.ts";

export interface FollowOptions extends HomeOptions {
  quiet?: boolean;
  failOn?: string[];
}

function nextSteps(options: HomeOptions, status: Status, spec: Spec, retryable: number): string[] {
  const { id, state, counts, items } = status;
  if (counts.total === counts.pending) return [];
  const commands = [
    hasChanged(status, spec) && commandLine(options, "diff", id, takesItems(status, spec) ? "--items" : "--patch"),
    commandLine(options, "export", items ? "items" : "pages", "--crawl", id),
    counts.httpError + counts.failed > 0 && commandLine(options, "report", id, "--to", "report.html"),
    retryable > 0 && state === "finished" && commandLine(options, "retry", id),
  ];
  return ["Next:", ...commands.filter((command) => command !== false).map((command) => `  ${command}`)];
}

/** The flaws that are no fault of the site. The others fail an export, which would replace good results. */
const FAILURES = ["unfinished", ...OWN_LOSSES];

/**
 * Prints the pages and the summary, and sets the exit code. Tells whether the crawl has ended.
 * With `isNew` every page of this pass gets its line; otherwise those recorded before now do not.
 */
export async function followToEnd(
  crawls: Crawls,
  crawl: Crawl,
  options: FollowOptions,
  { signal, isNew = false }: { signal: AbortSignal; isNew?: boolean },
): Promise<boolean> {
  const { home } = crawls;
  const spec = await crawls.spec(crawl);
  const before = await counterOf(home, crawl);
  const resume = commandLine(options, "resume", crawl.id);
  stopWaiting();
  const reasons = new Reasons();
  let status = toStatus(crawl, before);
  let retryable = 0;
  try {
    for await (const progress of progressOf(home, crawl, bareRecords, {
      signal,
      onNotice: say,
      ownsProcess: true,
      onDamage: reportDamage,
    })) {
      status = progress.status;
      if (progress.pass < before.pass) continue;
      retryable += progress.retryable;
      for (const page of progress.pages) reasons.add(page);
      const shown = !options.quiet && (isNew || progress.settles > before.settles);
      showCrawl(status, shown ? progress.pages.map(pageLine) : []);
    }
  } catch (error) {
    if (error instanceof StoreError) error.message += `\nWhat was recorded is kept. To go on: ${resume}`;
    throw error;
  } finally {
    startWaiting();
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
    return false;
  }
  const results = `Results: ${home.locate(crawl)}`;
  say([...reasons.lines(spec), results, ...nextSteps(options, status, spec, retryable)].join("\n"));
  // A crawl with nothing to ask for, such as an empty loop, has not failed.
  const failures = status.counts.total > 0 ? [...FAILURES, "no-pages"] : FAILURES;
  if ((await flawsOf(home, crawl)).some(({ code }) => failures.includes(code))) process.exitCode = EXIT.failed;
  if (options.failOn?.includes("warning") && status.warnings.length) process.exitCode = EXIT.failed;
  if (options.failOn?.includes("change")) {
    if (hasChanged(status, spec)) process.exitCode = EXIT.failed;
    else if (!status.changes) say("It has no baseline, so --fail-on change had nothing to compare.");
  }
  await tellBroken(await crawls.results(crawl, { onDamage: reportDamage }), options.failOn?.includes("broken"));
  return true;
}
