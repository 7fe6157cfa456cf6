// `${NAME}` in a URL's query. A crawl knows every URL with the name in it, and the value goes in as a request is made.
// Where a site repeats the value, the name takes its place, so such a link works like the spec's own.
import type { UrlSecret } from "../../spec/types.ts";
import { mayHaveCredentials } from "./credentials.ts";
import { MIN_SECRET_LENGTH } from "./secrets.ts";

/** Also as it is escaped in a path, and in a variable's value. */
const REFERENCE = /(?:\$|%24)(?:\{|%7B)(\w+)(?:\}|%7D)/g;

const literal = (text: string): string => text.replace(/[^\w]/g, (char) => `\\u${hexOf(char, 4)}`);
const hexOf = (char: string, digits: number): string => char.charCodeAt(0).toString(16).padStart(digits, "0");
const anyCase = (hex: string): string => hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);

/** Sites differ in which characters they escape, and in how: for a URL, once or twice, for JSON, or for HTML. */
function patternOf(char: string): string {
  if (/\w/.test(char)) return char;
  const bytes = Buffer.from(char);
  const spellings = [
    bytes.toString("hex").replace(/../g, (byte) => `%(?:25)?${anyCase(byte)}`),
    String.raw`\\u${anyCase(hexOf(char, 4))}`,
    `&#(?:${char.codePointAt(0)}|x${anyCase(hexOf(char, 2))});`,
    ...(char === "&" ? ["&amp;"] : char === " " ? [literal("+")] : []),
    ...(bytes.length > 1 ? [literal(bytes.toString("latin1"))] : []),
    (`/"\\`.includes(char) ? String.raw`\\?` : "") + literal(char),
  ];
  return `(?:${spellings.join("|")})`;
}

/** A value that other text may hold by chance counts only as the whole of its own parameter. */
function finderOf({ value, prefix, origins }: UrlSecret): RegExp {
  const pattern = Array.from(value, patternOf).join("");
  const isCommon = value.length < MIN_SECRET_LENGTH || /^\d+$/.test(value) || origins.join().includes(value);
  return new RegExp(
    isCommon ? String.raw`(?<=(?:[?&;]|\\u0026)${literal(prefix)})${pattern}(?![\w%.~+-])` : pattern,
    "g",
  );
}

export class UrlSecrets {
  readonly #secrets: { name: string; value: string; origins: Set<string>; finder: RegExp }[];

  constructor(secrets: UrlSecret[]) {
    this.#secrets = secrets
      .map((secret) => ({ ...secret, origins: new Set(secret.origins), finder: finderOf(secret) }))
      .sort((a, b) => b.value.length - a.value.length);
  }

  get values(): string[] {
    return this.#secrets.map(({ value }) => value);
  }

  /** By name, those that this URL's host may have. */
  valuesFor(url: string): Record<string, string> {
    const own = this.#secrets.filter(({ origins }) => mayHaveCredentials(origins, url));
    return Object.fromEntries(own.map(({ name, value }) => [name, value]));
  }

  fill(url: string): string {
    const values = this.valuesFor(url);
    return url.replace(REFERENCE, (reference, name: string) =>
      Object.hasOwn(values, name) ? encodeURIComponent(values[name] as string).replaceAll("'", "%27") : reference,
    );
  }

  /** With names in the place of values. If the text is to be sent `to` a URL, that host's own values stay. */
  hide(text: string, to?: string): string {
    const kept = to === undefined ? {} : this.valuesFor(to);
    return this.#secrets.reduce(
      (rest, { name, finder }) => (Object.hasOwn(kept, name) ? rest : rest.replace(finder, () => `\${${name}}`)),
      text,
    );
  }
}
