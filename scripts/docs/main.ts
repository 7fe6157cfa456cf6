// Writes the generated pages of the reference: `npm run docs`. A test fails while one of them is out of date.
import { writeFileSync } from "node:fs";
import { ROOT } from "./markdown.ts";
import { PAGES } from "./pages.ts";

for (const [file, write] of Object.entries(PAGES)) writeFileSync(new URL(file, ROOT), write());
