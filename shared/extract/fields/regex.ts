import { memoize } from "../../memoize.ts";

/** JavaScript's syntax, with Python's `(?i)` at the start and its `(?P<name>…)`. Throws if it cannot be compiled. */
export const compileRegex = memoize((written): RegExp => {
  const [prefix = "", flags = ""] = /^\(\?([ims]+)\)/.exec(written) ?? [];
  const source = written.slice(prefix.length).replaceAll("(?P<", "(?<");
  try {
    return new RegExp(source, `${flags}gu`);
  } catch (error) {
    // The Unicode mode refuses harmless escapes such as `\-`. Outside it, these would quietly mean a letter.
    if (/(?<!\\)\\[pPAZz]/.test(source)) throw error;
    return new RegExp(source, `${flags}g`);
  }
});

/** Of each match, the first group that took part in it, else all of it. */
export function* regexMatches(regex: RegExp, text: string): Generator<string> {
  for (const [whole, ...groups] of text.matchAll(regex)) yield groups.find((group) => group !== undefined) ?? whole;
}
