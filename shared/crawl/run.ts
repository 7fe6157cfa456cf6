import { maxPagesOf } from "../spec/extent.ts";
import type { Spec } from "../spec/types.ts";
import type { Budget, LaneBudget } from "./rules/budget.ts";
import { createScope, type Scope } from "./rules/scope.ts";
import { readDefinition } from "./stored/definition.ts";
import type { Ports, Store } from "./stored/ports.ts";

/** One crawl as a worker knows it. None of this changes while it runs. */
export interface Run {
  id: string;
  /** The stored format that it was started in. */
  format: number;
  /** Without secrets. */
  spec: Spec & { maxPages: number };
  scope: Scope;
  /** The run that `since` named at the start. */
  sinceRun?: string;
  store: Store;
  ports: Ports;
  budget: Budget | LaneBudget;
  /** How many its small hosts share. */
  lanes?: number;
  /** The dollars that its features are expected to add to a page. */
  pageCost?: number;
}

/** `maxPages` is a ceiling on the spec's own cap. */
export async function loadRun(ports: Ports, id: string, offered: Budget, maxPages = Infinity): Promise<Run> {
  const { crawl, spec: given, sinceRun, lanes } = await readDefinition(ports.blobs, id);
  const spec = { ...given, maxPages: Math.min(maxPagesOf(given), maxPages) };
  const budget = (lanes && offered.lanes) || offered;
  return {
    id,
    lanes,
    format: crawl.v,
    spec,
    scope: await createScope(spec),
    sinceRun,
    store: ports.store(id),
    ports,
    budget,
  };
}
