// Every check, in the order in which their warnings are shown.

import { invalidSelectors } from "../../spec/field-warnings.ts";
import type { Spec } from "../../spec/types.ts";
import type { Warning } from "../stored/model.ts";
import { invalidAddresses } from "./addresses.ts";
import { defaultCap } from "./cap.ts";
import type { Check } from "./check.ts";
import { strandedCredentials } from "./credentials.ts";
import { unfetched } from "./failures.ts";
import { pagesForFiles } from "./files.ts";
import { brokenChains, missingSeeds, mostlyFailed } from "./losses.ts";
import { slowHosts } from "./pace.ts";
import { widePrefix, widePrefixAtStart } from "./prefix.ts";
import { redirectsOverCap } from "./redirects.ts";
import { idleRules, poorFields } from "./rules.ts";
import { lostSeeds } from "./seeds.ts";
import { shells } from "./shells.ts";
import { sitemapsOutside } from "./sitemaps.ts";
import { budgetTakers, nofollowSeeds, traps } from "./traps.ts";

/** These come first, so that the limit on the list never drops them. Those of features follow. */
export const LOSS_CHECKS: Check[] = [
  defaultCap,
  brokenChains,
  missingSeeds,
  mostlyFailed,
  strandedCredentials,
  lostSeeds,
];

export const OTHER_CHECKS: Check[] = [
  unfetched,
  widePrefix,
  sitemapsOutside,
  redirectsOverCap,
  budgetTakers,
  traps,
  nofollowSeeds,
  shells,
  pagesForFiles,
  slowHosts,
  poorFields,
  idleRules,
  invalidAddresses,
];

/** What the spec alone shows, before anything is fetched. */
export const warningsAtStart = (spec: Spec): Warning[] => [...widePrefixAtStart(spec), ...invalidSelectors(spec)];
