// Globs over URLs. Libraries for file names treat dots, `?` and `//` in ways that surprise here, and compile to
// regular expressions that backtrack. This carries the set of places reached, so time is at most pattern × URL.
import { domainToUnicode } from "node:url";
import { type Sieved, sieve } from "./sieve.ts";

/** From the places in the text where a piece may start to those where it may end, both ascending and not empty. */
type Piece = (text: string, starts: number[]) => number[];

const TOKEN = /\/\*{2,}(?:\/\*{2,})*(?=\/|$)|\*+|\{[^{}]*,[^{}]*\}|\[[!^]?[\w-]+\]|[^*{[/]+|./gs;
const ORIGIN = /^([^/]*:\/\/)([^/]*)/;
const ESCAPED_TEXT = /(?:%[89A-F][\dA-F])+|%(?:20|22|27|3C|3E|5B|5D|5E|60|7C)/g;

const literal =
  (wanted: string): Piece =>
  (text, starts) =>
    starts.filter((start) => text.startsWith(wanted, start)).map((start) => start + wanted.length);

const run =
  (stop?: string): Piece =>
  (text, starts) => {
    const ends: number[] = [];
    let at = 0;
    for (const start of starts) {
      if (start < at) continue;
      at = start;
      do ends.push(at);
      while (text[at++] !== stop && at <= text.length);
    }
    return ends;
  };

const sequence =
  (pieces: Piece[]): Piece =>
  (text, starts) =>
    pieces.reduce((places, piece) => (places.length ? piece(text, places) : places), starts);

const either =
  (pieces: Piece[]): Piece =>
  (text, starts) =>
    [...new Set(pieces.flatMap((piece) => piece(text, starts)))].sort((a, b) => a - b);

function oneOf(set: string): Piece {
  const negated = /^[!^]/.test(set);
  const ranges = [...set.slice(negated ? 1 : 0).matchAll(/(.)(?:-(.))?/g)];
  const fits = (char: string): boolean => ranges.some(([, from = "", to = from]) => from <= char && char <= to);
  return (text, starts) =>
    starts
      .filter((at) => at < text.length && text[at] !== "/" && fits(text.charAt(at)) !== negated)
      .map((at) => at + 1);
}

function pieceOf(token: string): Piece {
  if (token === "*") return run("/");
  if (token.startsWith("*")) return run();
  // A whole segment of `**` also stands for no folder at all.
  if (token.startsWith("/*")) return either([literal(""), sequence([literal("/"), run()])]);
  if (token.length > 1 && token.startsWith("{")) return either(token.slice(1, -1).split(",").map(compile));
  // Brackets are also plain text in queries, as in `filter[name]=`.
  if (token.length > 1 && token.startsWith("[")) return either([oneOf(token.slice(1, -1)), literal(token)]);
  return literal(token);
}

const compile = (glob: string): Piece => sequence((glob.match(TOKEN) ?? []).map(pieceOf));

function patternOf(glob: string): Sieved {
  const piece = compile(glob);
  const plain = (glob.match(TOKEN) ?? []).map((token) => (/^\/?\*|^[{[]./s.test(token) ? "*" : token));
  const needs = plain.join("").split("*").filter(Boolean);
  return { needs, matches: (text) => piece(text, [0]).at(-1) === text.length };
}

/** One spelling for text that a user types plainly and a URL holds escaped. */
function unescaped(text: string): string {
  if (!text.includes("%")) return text;
  return text
    .replace(/%[\da-f]{2}/gi, (code) => code.toUpperCase())
    .replace(ESCAPED_TEXT, (codes) => {
      const plain = Buffer.from(codes.replaceAll("%", ""), "hex").toString();
      return plain.includes("\ufffd") ? codes : plain;
    });
}

/** Whether a text matches any of the globs as a whole. `*` stops at a slash, and `**` does not. */
export function textMatcher(globs: string[]): (url: string) => boolean {
  const matches = sieve(
    globs.map((glob) => patternOf(unescaped(glob.replace(ORIGIN, (origin) => origin.toLowerCase())))),
  );
  return (url) => {
    const text = unescaped(url);
    if (matches(text)) return true;
    const readable = (origin: string): string => origin.replace(/xn--[\w-]+/g, (label) => domainToUnicode(label));
    return text.includes("xn--") && matches(text.replace(ORIGIN, readable));
  };
}

/** A glob's share of "https://": up to its first `**`, or its second slash. */
const HEAD = /^(?:[^/]*?\*\*|[^/]*\/[^/]*?(?:\*\*|\/))/;

function canMatch(glob: string): boolean {
  const choice = /^([^{}]*)\{([^{}]*,[^{}]*)\}/.exec(glob);
  const head = HEAD.exec(glob)?.[0];
  if (choice && (choice[1] as string).length < (head?.length ?? Infinity)) {
    const rest = glob.slice(choice[0].length).replace(/\{[^{}]*\}/g, "**");
    return (choice[2] as string).split(",").some((one) => canMatch(choice[1] + one + rest));
  }
  // Every URL has a third slash, at the start of its path.
  if (!head || (!glob.includes("**") && glob.split("/").length < 4)) return false;
  const start = head.toLowerCase();
  return ["http://", "https://"].some(textMatcher([start.endsWith("**") ? start : `${start}**`]));
}

/** People also write a glob for a path or a file's name. This gives the glob for the whole URL that they mean. */
function forWholeUrl(glob: string): string {
  if (canMatch(glob)) return glob;
  if (/^[^/]*:\/\//.test(glob)) return `${glob}/**`;
  if (/^\*[^/]*\*$/.test(glob)) return `*${glob}*`;
  if (/^\{?\//.test(glob)) return `*://*${glob}`;
  return `**/${glob.replace(/^(\.\/+|\*\/)/, "")}`;
}

/** False for a glob that no http or https URL can match, such as one with a mistyped scheme. */
export const isUrlGlob = (glob: string): boolean => canMatch(forWholeUrl(glob));

/** Whether a canonical URL matches any of the globs. */
export const globMatcher = (globs: string[]): ((url: string) => boolean) => textMatcher(globs.map(forWholeUrl));
