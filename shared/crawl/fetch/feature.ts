// How a feature joins a crawl. `features/index.ts` lists them, and docs/internals/adding-a-feature.md walks through one.
import type { Spec } from "../../spec/types.ts";
import type { Definition, FetchSettings } from "../stored/definition.ts";
import type { Warning } from "../stored/model.ts";
import type { Blobs, Home } from "../stored/ports.ts";
import type { Check } from "../warnings/check.ts";
import type { Stages } from "./stages.ts";
import type { Visitor } from "./visitor.ts";

/** A crawl that is being started. A feature may change `spec`, `settings` and `definition`, which are then stored. */
export interface Start {
  home: Home;
  /** False if a crawl of this id exists, whose definition then stays as it is. */
  isNew: boolean;
  /** Locally, the files of code that the spec may name. */
  files: string[];
  spec: Spec;
  settings: Partial<FetchSettings>;
  definition: Partial<Definition>;
}

export interface Feature {
  /** Throws to refuse the crawl. */
  start?(start: Start): Promise<void> | void;
  /** The dollars that it is expected to add to a page on AWS, until the crawl's own cost shows it. */
  pageCost?: number;
  /** Its pages take so long that hosts must not share a lane. */
  needsOwnSteps?: boolean;
  /** What it does in a worker. Called once for each worker and crawl, before `visitor.send` may be used. */
  stages?(visitor: Visitor): Stages | Promise<Stages>;
  /** At the finish: why the pass has failed, if it has. That is then its only warning. */
  failure?(blobs: Blobs, run: string, pass: number): Promise<Warning | undefined>;
  /** At the finish: its own warnings. */
  checks?: Check[];
}
