import { NO_TOTALS, roomOf } from "../rules/cap.ts";
import { type Child, cutIntoBatches } from "../rules/plan.ts";
import type { Run } from "../run.ts";
import type { Counter, Counts, Limit, Outcome, Totals } from "../stored/model.ts";
import type { Pack } from "../stored/pack.ts";
import { stash, unstash } from "../stored/stash.ts";
import type { Committed } from "./commit.ts";
import { MAX_COST } from "./guards.ts";
import type { Published } from "./publish.ts";

const COUNT_OF: Record<Outcome, keyof Counts> = {
  ok: "ok",
  redirect: "redirect",
  "http-error": "httpError",
  failed: "failed",
  skipped: "skipped",
};

function totalsOf({ results, items, sequel }: Pack, { reopened }: Published): Totals {
  const totals = { ...NO_TOTALS, items: items.length, skippedRequests: sequel.skippedRequests };
  for (const [pages, sign] of [
    [results, 1],
    [reopened, -1],
  ] as const) {
    for (const { page } of pages) {
      totals[COUNT_OF[page.outcome]] += sign;
      // After a 304 the body comes from the earlier crawl, and was not fetched.
      if (page.status !== 304) totals.bytes += sign * (page.bytes ?? 0);
    }
  }
  for (const { items = 0 } of reopened) totals.items -= items;
  return totals;
}

/** Pins the batch's plan and counts it, once. Returns the pinned plan, or undefined if the crawl is deleted. */
export async function settle(
  run: Run,
  { batch, ref, pack }: Committed,
  published: Published,
  known: Counter,
  from: string,
): Promise<Child[] | undefined> {
  const { store, ports, spec, budget } = run;
  const { sequel, results, items } = pack;
  const { claimed, others, reopened, edge } = published;
  const totals = totalsOf(pack, published);
  const retryable = results.filter((result) => result.retryable).length + (sequel.abandoned?.length ?? 0);
  const fileBytes = results.reduce((sum, { body, page }) => sum + (body?.file ? (page.bytes ?? 0) : 0), 0) || undefined;
  const line = { batch, pack: ref, records: results.length, items: items.length, retryable, edge, fileBytes };

  for (let counter: Counter | undefined = known; counter; counter = await store.counter()) {
    const { room, limit } = roomOf(spec, counter, run.pageCost);
    const takenOn = claimed.slice(0, room);
    const limitedBy = new Set<Limit>(sequel.limitedBy);
    if (takenOn.length < claimed.length || published.turnedAway) limitedBy.add(limit);
    if (results.some(({ page }) => page.reason === MAX_COST)) limitedBy.add("maxCost");
    const groups = [
      ...sequel.leftovers.filter(({ first }) => first),
      { entries: [...others, ...reopened.map(({ entry }) => entry), ...takenOn] },
      ...sequel.leftovers.filter(({ first }) => !first),
    ];
    const children = counter.state === "running" ? cutIntoBatches(run, groups, sequel.apart, from) : [];
    const plan = await stash(ports.blobs, run.id, children, budget.inlineBytes);
    const outcome = await store.settle(batch, {
      plan,
      add: { ...totals, pending: children.length - 1 - sequel.absorbed.length, admitted: takenOn.length },
      cap: spec.maxPages,
      limitedBy: [...limitedBy],
      log: { ...line, pass: counter.pass, at: ports.clock.now() },
    });
    if (outcome === "gone") return undefined;
    if (outcome !== "over-cap") return outcome.plan === plan ? children : unstash(ports.blobs, outcome.plan);
  }
  return undefined;
}
