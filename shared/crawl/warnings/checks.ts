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
import { brokenChains, failedHooks, mostlyFailed } from "./losses.ts";
import { slowHosts } from "./pace.ts";
import { widePrefix, widePrefixAtStart } from "./prefix.ts";
import { redirectsOverCap } from "./redirects.ts";
import { idleRules, poorFields } from "./rules.ts";
import { lostSeeds } from "./seeds.ts";
import { shells } from "./shells.ts";
import { sitemapsOutside } from "./sitemaps.ts";
import { budgetTakers, calendars, nofollowSeeds, traps } from "./traps.ts";
import { loginNeeded, softErrors, unconfirmedLogin } from "./walls.ts";

/** Those that can keep a crawl from being good. They come first, so that the limit on the list never drops them. */
export const LOSS_CHECKS: Check[] = [
  defaultCap,
  unconfirmedLogin,
  loginNeeded,
  brokenChains,
  failedHooks,
  mostlyFailed,
  lostSeeds,
];

/** These follow the checks of features. */
export const OTHER_CHECKS: Check[] = [
  strandedCredentials,
  softErrors,
  unfetched,
  widePrefix,
  sitemapsOutside,
  redirectsOverCap,
  budgetTakers,
  traps,
  calendars,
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
