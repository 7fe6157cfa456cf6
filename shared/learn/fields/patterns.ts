// Regular expressions that cut a value out of a longer text.
import { isAbout } from "../page/names.ts";
import type { Costed } from "./steps.ts";

const MAX_PART_LENGTH = 2000;
const MAX_SHAPE_LENGTH = 30;

const escaped = (text: string): string =>
  text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, (space) => (space === " " ? " " : "\\s+"));

/** The words or signs next to the value, which may be the same on every page: the nearest, and then more of them. */
function neighbours(tokens: string[], field: string): { tokens: string[]; cost: number }[] {
  const digit = tokens.findIndex((token) => /\d/.test(token));
  const usable = tokens.slice(0, digit < 0 ? 3 : Math.min(3, digit));
  return usable.map((_, index) => {
    const near = usable.slice(0, index + 1);
    const words = near.filter((token) => /\p{L}/u.test(token));
    const isLabel = words.length > 0 && (near.some((token) => /[:：]/.test(token)) || isAbout(near.join(" "), field));
    return { tokens: near, cost: (isLabel ? 0 : 0.6) + words.length * (isLabel ? 0.2 : 0.4) };
  });
}

export function patternsFor(text: string, part: string, field: string, isNumber: boolean): Costed[] {
  if (part.length > MAX_PART_LENGTH) return [];
  const words = part.trim().split(/\s+/).map(escaped).join("\\s*");
  const found = new RegExp(`(?<![\\d])${words}(?![\\d])`, "i").exec(text);
  if (!found) return [];
  const [before, after] = [text.slice(0, found.index), text.slice(found.index + found[0].length)];
  const tokensOf = (side: string): string[] => side.match(/\s*(?:[\p{L}\p{N}]+|\S)/gu) ?? [];
  const lefts = neighbours(tokensOf(before.slice(-100)).reverse(), field).map(({ tokens, cost }) => ({
    text: `${escaped(tokens.reverse().join("").trim())}\\s*`,
    cost,
  }));
  const rights = neighbours(tokensOf(after.slice(0, 100)), field).map(({ tokens, cost }) => ({
    text: `${/^\s/.test(after) ? "\\s+" : ""}${escaped(tokens.join("").trim())}`,
    cost,
  }));
  if (!before.trim()) lefts.push({ text: "^", cost: 0 });

  const patterns: Costed[] = [];
  const isBroken = found[0].includes("\n");
  const flags = isBroken ? "(?s)" : "";
  const endsLine = isBroken ? !after.trim() : /^[^\S\n]*(?:\n|$)/.test(after);
  const shape = isNumber
    ? "\\d(?:[\\d.,]*\\d)?"
    : /\d/.test(part) && part.length <= MAX_SHAPE_LENGTH
      ? found[0].replace(/\d+|\p{L}+|\s+|./gu, (run) =>
          /\d/.test(run) ? "\\d+" : /\p{L}/u.test(run) ? "\\p{L}+" : escaped(run),
        )
      : undefined;
  for (const left of lefts) {
    if (endsLine) patterns.push({ text: `${flags}${left.text}(.*\\S)`, cost: left.cost + (isNumber ? 0.5 : 0) });
    if (isNumber) patterns.push({ text: `${left.text}(${shape})`, cost: left.cost + 0.2 });
    else if (!/\s/.test(part)) patterns.push({ text: `${left.text}(\\S+)`, cost: left.cost + (shape ? 0.5 : 1.5) });
    for (const right of rights)
      patterns.push({ text: `${flags}${left.text}(.+?)${right.text}`, cost: left.cost + right.cost + 0.3 });
  }
  if (shape) {
    for (const right of rights) patterns.push({ text: `(${shape})${right.text}`, cost: right.cost + 0.4 });
    patterns.push({ text: shape, cost: 2 });
  }
  return patterns.sort((a, b) => a.cost - b.cost);
}
