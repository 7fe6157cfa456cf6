import { maxPagesOf } from "../../spec/extent.ts";
import type { Spec } from "../../spec/types.ts";
import { seedHosts } from "../rules/lanes.ts";
import type { Warning } from "../stored/model.ts";

export const MAX_DEADLINE = 365 * 86_400;

function inWords(seconds: number): string {
  const [unit, size] = seconds >= 2 * 86_400 ? ["days", 86_400] : seconds >= 7200 ? ["hours", 3600] : ["s", 1];
  return `${Number((seconds / size).toFixed(1))} ${unit}`;
}

/** The delay keeps the seeds' hosts from giving `maxPages` within the deadline, or within the stack's retention. */
export function tooLong(spec: Spec, retentionDays = Infinity): Warning[] {
  const [maxPages, deadline] = [maxPagesOf(spec), spec.deadline];
  const delay = typeof spec.delay === "number" ? spec.delay : (spec.delay[0] + spec.delay[1]) / 2;
  const hosts = seedHosts(spec);
  const needed = (maxPages * delay) / hosts;
  const takes = `At this delay, ${maxPages} pages of ${hosts === 1 ? "one host" : `${hosts} hosts`} take ${inWords(needed)}`;
  const enough = Math.min(MAX_DEADLINE, Math.ceil(needed * 1.5));
  const term = retentionDays * 86_400;
  const warnings: Warning[] = [];
  if (needed > deadline) {
    warnings.push({
      code: "deadline-too-short",
      message: `${takes}, and the deadline fails the crawl after ${inWords(deadline)}.`,
      remedy: `If it may grow that large, extend the deadline while it runs: resume --deadline ${enough}.`,
    });
  }
  if (needed > term) {
    warnings.push({
      code: "retention-too-short",
      message: `${takes}, and the stack's retention removes the crawl and its results after ${inWords(term)}.`,
      remedy: "If it may grow that large, deploy a longer retention and start a new crawl: this one keeps its term.",
    });
  }
  return warnings;
}
