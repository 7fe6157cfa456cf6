// All that a page of a calendar or a list holds, apart from its own date or number. Two empty months have one look.
// Whatever differs may be the news, so this leaves out as little as it can.
import { createHash } from "node:crypto";
import type { Collector, Page } from "../../html/page.ts";
import { withoutDates } from "./dates.ts";
import { INLINE } from "./gist.ts";

/** These are new on each page. */
const TOKEN = /(?<=(?:token|nonce|sess\w*|sid|key|hash)=)[^&]+|(?<==)\d{10,13}(?!\d)/gi;
const NAMES_FILE = /src|^(?:poster|data|data-(?:original|lazy|bg|image|href|url))$/;

export const withoutTokens = (url: string): string => url.replace(TOKEN, "");

/** Its runs of text, with the data that its scripts are to show, and the addresses of its pictures and recordings. */
function contentOf(page: Page): Collector<{ texts: string[]; files: string[] }> {
  const [texts, files] = [[""], [] as string[]];
  let isCode = false;
  return {
    wants: "a",
    listening: true,
    open(element) {
      const { name } = element;
      isCode = name === "style" || (name === "script" && element.get("type") !== "application/json");
      if (!INLINE.has(name)) texts.push("");
      for (const [attribute, value] of name === "script" ? [] : element.written)
        if (NAMES_FILE.test(attribute) || value.includes("url(")) files.push(value);
    },
    close(name) {
      isCode = false;
      if (!INLINE.has(name)) texts.push("");
    },
    text(raw) {
      if (!isCode) texts[texts.length - 1] += raw;
    },
    found: () => ({ texts: texts.flatMap((raw) => page.textOf(raw).replace(/\s+/g, " ").trim() || []), files }),
  };
}

/** A hash. `targets` stand for its links. */
export function lookOf(page: Page, targets: string[]): string {
  const { texts, files } = page.read(contentOf);
  const own = new Set(page.document.url.match(/\d+/g)?.map(Number));
  // The days of a month, the numbers of a pager, and the page's own number.
  const numbers = new Set(texts.map(Number));
  const isDay = (n: number): boolean =>
    own.has(n) ||
    ((n <= 53 || [...own].some((one) => Math.abs(one - n) < 20)) && (numbers.has(n - 1) || numbers.has(n + 1)));
  const words = texts.map((text) =>
    isDay(Number(text))
      ? ""
      : withoutDates(text)
          .replace(/\d+/g, (n) => (own.has(Number(n)) ? "" : n))
          .replaceAll(" ", ""),
  );
  const all = [...new Set([...words, ...targets, ...files.map(withoutTokens)])].sort();
  return createHash("sha256").update(all.join("\n")).digest("base64url").slice(0, 8);
}
