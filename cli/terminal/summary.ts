import { changesText, takesItems } from "../../shared/crawl/read/changes.ts";
import type { Limit, PageRecord, Status, Warning } from "../../shared/crawl/stored/model.ts";
import { adviceFor } from "../../shared/crawl/warnings/advice.ts";
import type { Spec } from "../../shared/spec/types.ts";
import { counted, formatBytes, formatCount } from "../../shared/words.ts";
import { withFlags } from "./flags.ts";
import { formatSeconds } from "./terminal.ts";

function limitLine(limit: Limit, spec: Spec): string {
  const flag = { depth: "--depth", maxPages: "--max-pages", maxCost: "--max-cost" }[limit];
  return `Cut short by ${limit} (${spec[limit]}): some links were not followed. A new crawl with a higher ${flag} gets more.`;
}

export const warningLine = ({ message, remedy, fix }: Warning, spec: Spec): string =>
  `Warning: ${message} ${withFlags(remedy, spec, fix)}`;

/** A status in a few lines. */
export function statusLines(status: Status, spec: Spec): string[] {
  const { id, state, counts, items, bytes, startedAt, endedAt, skippedRequests, estimatedCost, changes } = status;
  const seconds = ((endedAt ? Date.parse(endedAt) : Date.now()) - Date.parse(startedAt)) / 1000;
  const parts: [number, string][] = [
    [counts.redirect, "redirected"],
    [counts.httpError, counts.httpError === 1 ? "HTTP error" : "HTTP errors"],
    [counts.failed, "failed"],
    [counts.skipped, "skipped"],
    [counts.pending, state === "running" ? "pending" : "never fetched"],
  ];
  const others = parts.filter(([count]) => count > 0).map(([count, word]) => `, ${formatCount(count)} ${word}`);
  const how = { running: "has not finished", finished: "finished", cancelled: "was cancelled", failed: "failed" }[
    state
  ];
  const size = [formatBytes(bytes), ...(items ? [counted(items, "item")] : [])].join(", ");
  return [
    `Crawl ${id} ${how} after ${formatSeconds(Math.max(0, seconds))}.`,
    `${counted(counts.total, "URL")}: ${formatCount(counts.ok)} ok${others.join("")} (${size}).`,
    status.reason === "deadline" && `It was not finished by its deadline of ${spec.deadline} s.`,
    skippedRequests > 0 && `${counted(skippedRequests, "request")} skipped, because a variable was null.`,
    // A limit that nobody set has a warning instead.
    ...status.limitedBy.filter((limit) => spec[limit] !== undefined).map((limit) => limitLine(limit, spec)),
    estimatedCost !== undefined &&
      `Estimated cost: $${estimatedCost.toFixed(estimatedCost < 0.01 ? 6 : 2)} at list prices.`,
    changes !== undefined && changesText(changes, takesItems(status, spec)),
    ...status.warnings.map((warning) => warningLine(warning, spec)),
  ].filter((line) => line !== false);
}

/** Counts the records by their reasons, to be told at the end. */
export class Reasons {
  readonly #counts = new Map<string, number>();

  add({ reason, warning }: Pick<PageRecord, "reason" | "warning">): void {
    const name = reason ?? warning;
    if (name) this.#counts.set(name, (this.#counts.get(name) ?? 0) + 1);
  }

  lines(spec: Spec): string[] {
    return [...this.#counts]
      .sort((a, b) => b[1] - a[1])
      .map(([name, count]) => {
        const { text, fix } = adviceFor(spec, name) ?? {};
        return withFlags(`${name}: ${counted(count, "URL")}${text ? `; ${text}` : ""}.`, spec, fix);
      });
  }
}
