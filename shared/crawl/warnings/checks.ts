// Every check, in the order in which their warnings are shown.
import type { Spec } from "../../spec/types.ts";
import type { Warning } from "../stored/model.ts";
import { lostBaseline } from "./baseline.ts";
import type { Check } from "./check.ts";
import { unfetched } from "./failures.ts";
import { deadGlobs } from "./globs.ts";
import { widePrefix, widePrefixAtStart } from "./prefix.ts";
import { redirectsOverCap } from "./redirects.ts";
import { idleRules } from "./rules.ts";
import { lostSeeds } from "./seeds.ts";
import { sitemapsOutside } from "./sitemaps.ts";

export const CHECKS: Check[] = [
  lostSeeds,
  unfetched,
  (spec) => ({ warnings: () => deadGlobs(spec) }),
  widePrefix,
  sitemapsOutside,
  redirectsOverCap,
  lostBaseline,
  idleRules,
];

/** What the spec alone shows, before anything is fetched. */
export const warningsAtStart = (spec: Spec): Warning[] => [...deadGlobs(spec), ...widePrefixAtStart(spec)];
