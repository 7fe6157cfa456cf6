// Tells when a run of numbered pages gives a page that it has given before. What it has seen travels with its next
// request, so that this holds across workers and crashes.
import { createHash } from "node:crypto";
import { stringifyJson } from "../../spec/json.ts";
import type { Found, Source } from "./found.ts";

/** 48 bits, in base64. */
const MARK_LENGTH = 8;
/** Past its end a site repeats its first page or its last, so a long run keeps these, in 2 KB. */
const [FIRST_PAGES, LATEST_PAGES] = [32, 224];

/** A digest of the matches of `each`, attributes and all. */
export function markOf(matches: Found[], { markup }: Source): string {
  const hash = createHash("sha256");
  for (const { node, value, entries } of matches)
    hash.update(`${node && !entries ? markup?.htmlOf([node]) : stringifyJson(entries ?? value)}\0`);
  return hash.digest("base64url").slice(0, MARK_LENGTH);
}

export function hasMark(seen: string, mark: string): boolean {
  for (let at = 0; at < seen.length; at += MARK_LENGTH) if (seen.startsWith(mark, at)) return true;
  return false;
}

export function withMark(seen: string, mark: string): string {
  const [first, rest] = [seen.slice(0, FIRST_PAGES * MARK_LENGTH), seen.slice(FIRST_PAGES * MARK_LENGTH)];
  return first + (rest + mark).slice(-LATEST_PAGES * MARK_LENGTH);
}
