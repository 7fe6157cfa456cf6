import { isJsonPath } from "../fields.ts";
import { quote, type Report } from "../problems.ts";
import type { Spec } from "../types.ts";
import { checkQueries } from "./check-fields.ts";

/** `compare` with these selectors to ignore. With none, it is the same spec as `content`. */
export async function checkIgnored(ignore: string[], report: Report): Promise<Spec["compare"]> {
  for (const [index, text] of ignore.entries()) {
    const path = ["compare", "ignore", index];
    if (isJsonPath(text)) report(path, `${quote(text)} is a JSONPath, and only CSS selectors can be ignored`);
    else await checkQueries([{ text, path, each: true }], report);
  }
  return ignore.length > 0 ? { ignore } : "content";
}
