// Every check, in the order in which their warnings are shown.

import { lostBaseline } from "../../features/compare/baseline.ts";
import { uncompared } from "../../features/compare/warnings.ts";
import { invalidSelectors } from "../../spec/field-warnings.ts";
import type { Spec } from "../../spec/types.ts";
import type { Warning } from "../stored/model.ts";
import { invalidAddresses } from "./addresses.ts";
import { defaultCap } from "./cap.ts";
import type { Check } from "./check.ts";
import { unfetched } from "./failures.ts";
import { pagesForFiles } from "./files.ts";
import { brokenChains, failedHooks, missingSeeds, mostlyFailed } from "./losses.ts";
import { slowHosts } from "./pace.ts";
import { widePrefix, widePrefixAtStart } from "./prefix.ts";
import { redirectsOverCap } from "./redirects.ts";
import { idleRules, poorFields } from "./rules.ts";
import { lostSeeds } from "./seeds.ts";
import { refusedPages, strandedCredentials } from "./session.ts";
import { emptyPages } from "./shells.ts";
import { sitemapsOutside } from "./sitemaps.ts";
import { budgetTakers, nofollowSeeds, traps } from "./traps.ts";

export const CHECKS: Check[] = [
  defaultCap,
  brokenChains,
  failedHooks,
  missingSeeds,
  mostlyFailed,
  strandedCredentials,
  lostSeeds,
  refusedPages,
  unfetched,
  widePrefix,
  sitemapsOutside,
  redirectsOverCap,
  budgetTakers,
  traps,
  nofollowSeeds,
  lostBaseline,
  emptyPages,
  uncompared,
  pagesForFiles,
  slowHosts,
  poorFields,
  idleRules,
  invalidAddresses,
];

/** What the spec alone shows, before anything is fetched. */
export const warningsAtStart = (spec: Spec): Warning[] => [...widePrefixAtStart(spec), ...invalidSelectors(spec)];
