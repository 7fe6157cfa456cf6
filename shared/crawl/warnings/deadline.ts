import type { Spec } from "../../spec/types.ts";
import { seedHosts } from "../rules/lanes.ts";
import type { Warning } from "../stored/model.ts";

export const MAX_DEADLINE = 365 * 86_400;

function inWords(seconds: number): string {
  const [unit, size] = seconds >= 2 * 86_400 ? ["days", 86_400] : seconds >= 7200 ? ["hours", 3600] : ["s", 1];
  return `${Number((seconds / size).toFixed(1))} ${unit}`;
}

/** The delay keeps the seeds' hosts from giving `maxPages` within the deadline. */
export function tooLong(spec: Spec): Warning[] {
  const { maxPages, deadline } = spec;
  const delay = typeof spec.delay === "number" ? spec.delay : (spec.delay[0] + spec.delay[1]) / 2;
  const hosts = seedHosts(spec);
  const needed = (maxPages * delay) / hosts;
  if (needed <= deadline) return [];
  const pages = `${maxPages} pages of ${hosts === 1 ? "one host" : `${hosts} hosts`}`;
  const enough = Math.min(MAX_DEADLINE, Math.ceil(needed * 1.5));
  return [
    {
      code: "deadline-too-short",
      message: `At this delay, ${pages} take ${inWords(needed)}, and the deadline fails the crawl after ${inWords(deadline)}.`,
      remedy: `If it may grow that large, extend the deadline while it runs: resume --deadline ${enough}.`,
    },
  ];
}
