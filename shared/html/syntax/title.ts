/** In UTF-16 code units. A longer title is cut. */
export const MAX_TITLE_LENGTH = 300;

/** A title on one line, without control characters or half a surrogate pair. Undefined if nothing is left. */
export function cleanTitle(text: string): string | undefined {
  const line = text.replace(/[\p{Cc} ]+/gu, " ").trim();
  const cut = line.slice(0, MAX_TITLE_LENGTH).replace(/[\ud800-\udbff]$/, "");
  // A slice of a string keeps all of it in memory, and a title outlives its page.
  return Buffer.from(cut.trimEnd()).toString() || undefined;
}
