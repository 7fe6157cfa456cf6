import { apiPage, recordsPage } from "./api.ts";
import { cliPage } from "./cli.ts";
import { constructPage, libraryPage } from "./declarations.ts";
import { limitsPage } from "./limits.ts";
import { specPage } from "./spec.ts";

/** What writes each generated page of the manual, by the page's path. */
export const PAGES: Record<string, () => string> = {
  "docs/reference/spec.md": specPage,
  "docs/reference/cli.md": cliPage,
  "docs/reference/records.md": recordsPage,
  "docs/reference/api.md": apiPage,
  "docs/reference/library.md": libraryPage,
  "docs/reference/construct.md": constructPage,
  "docs/reference/limits.md": limitsPage,
};
