import type { Limit, PageRecord, Status } from "../shared/crawl/stored/model.ts";
import type { Spec } from "../shared/spec/types.ts";
import { counted, formatCount } from "../shared/words.ts";
import { formatBytes, formatSeconds } from "./terminal.ts";

const SEEDS_SHOWN = 5;

const ADVICE: Record<string, string> = {
  robots: "if the site is yours, --no-robots crawls it all the same",
  "private-address": "locally --allow-private permits it; a stack must be deployed to allow private networks",
  "too-large": "--max-body-bytes raises the limit",
  timeout: "--timeout gives it longer",
  "not-json": "the answer is not the JSON that its rule expects; `cat` shows it",
};

function limitLine(limit: Limit, spec: Spec): string {
  const flag = { depth: "--depth", maxPages: "--max-pages", maxCost: "--max-cost" }[limit];
  return `Cut short by ${limit} (${spec[limit]}): some links were not followed. A new crawl with a higher ${flag} gets more.`;
}

/** A status in a few lines. */
export function statusLines(status: Status, spec: Spec): string[] {
  const { id, state, counts, items, bytes, startedAt, endedAt, skippedRequests, estimatedCost } = status;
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
    state === "failed" && `It was not finished by its deadline of ${spec.deadline} s.`,
    skippedRequests > 0 && `${counted(skippedRequests, "request")} skipped, because a variable was null.`,
    ...status.limitedBy.map((limit) => limitLine(limit, spec)),
    estimatedCost !== undefined &&
      `Estimated cost: $${estimatedCost.toFixed(estimatedCost < 0.01 ? 6 : 2)} at list prices.`,
  ].filter((line) => line !== false);
}

/** Gathers what went wrong, to be told at the end. */
export class Troubles {
  readonly #reasons = new Map<string, number>();
  /** With the targets of their redirects. */
  readonly #seeds: Set<unknown>;
  readonly #redirects = new Map<string, string>();
  readonly #lost: string[] = [];

  constructor({ seeds }: Pick<Spec, "seeds">) {
    this.#seeds = new Set(seeds);
  }

  add({ url, outcome, reason, warning, detail, status, location, hops }: PageRecord): void {
    const name = reason ?? warning;
    if (name) this.#reasons.set(name, (this.#reasons.get(name) ?? 0) + 1);
    if (hops > 0 || !this.#seeds.has(url)) return;
    // A cookie gate's redirect is replaced by the page behind it.
    this.#redirects.delete(url);
    if (outcome === "redirect" && location) {
      this.#seeds.add(location);
      this.#redirects.set(url, location);
    } else if (outcome !== "ok") this.#lose(url, detail ?? reason ?? `it answers ${status}`);
  }

  /** To be called once, at the end. */
  lines(): string[] {
    const walked = new Map<string, string>();
    for (const seed of this.#redirects.keys()) {
      let url: string | undefined = seed;
      for (; url !== undefined && !walked.has(url); url = this.#redirects.get(url)) walked.set(url, seed);
      if (url !== undefined && walked.get(url) === seed) this.#lose(seed, "its redirects go round in a loop");
    }
    const reasons = [...this.#reasons].sort((a, b) => b[1] - a[1]);
    return [
      ...this.#lost,
      ...reasons.map(([name, count]) => `${name}: ${counted(count, "URL")}${ADVICE[name] ? `; ${ADVICE[name]}` : ""}.`),
    ];
  }

  #lose(seed: string, cause: string): void {
    if (this.#lost.length < SEEDS_SHOWN) this.#lost.push(`The seed ${seed} was not crawled: ${cause}.`);
  }
}
