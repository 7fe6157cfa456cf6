import type { Examples, Spec, Tallies } from "../../spec/types.ts";
import type { Scope } from "../rules/scope.ts";
import type { Counter, Warning } from "../stored/model.ts";
import type { Found, Result } from "../stored/pack.ts";
import type { Store } from "../stored/ports.ts";

/** What is known of a pass that has ended. */
export interface Facts {
  /** With the state and the limits that it ends with. */
  counter: Counter;
  /** The sums of what its visits reported. */
  tallies: Tallies;
  examples: Examples;
  /** False if some packs were not read, so that a tally of 0 proves nothing. */
  whole: boolean;
  scope: Scope;
  store: Pick<Store, "rows" | "rowsOf">;
}

/** Looks for one way in which a crawl can miss its point. */
export type Check = (spec: Spec) => {
  /** Gets every record that stands, the newest first. `found` reads its links, and is costly. */
  see?(result: Result, found: () => Promise<Found>): void | Promise<void>;
  /** `earlier` are those of the checks before it. */
  warnings(facts: Facts, earlier: readonly Warning[]): Warning[] | Promise<Warning[]>;
};

/** Warns if any page has reported a tally of this name. */
export const tallied =
  (name: string, warning: (count: number, example: string | undefined, spec: Spec) => Warning): Check =>
  (spec) => ({
    warnings: ({ tallies, examples }) => (tallies[name] ? [warning(tallies[name], examples[name], spec)] : []),
  });

/** Warns if `picks` is true of any record. */
export const counting =
  (picks: (result: Result, spec: Spec) => boolean, warning: (count: number, page: Result["page"]) => Warning): Check =>
  (spec) => {
    let count = 0;
    let example: Result | undefined;
    return {
      see(result) {
        if (picks(result, spec)) [count, example] = [count + 1, result];
      },
      warnings: () => (example ? [warning(count, example.page)] : []),
    };
  };
