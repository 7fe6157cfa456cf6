// `${NAME}` in a URL's query. A crawl knows every URL with the name in it, and the value goes in as a request is made.
// Where a site repeats the value, the name takes its place, so such a link works like the spec's own.

import { mayHaveCredentials } from "../../spec/credentials/hosts.ts";
import type { Secrets, UrlSecret } from "../../spec/types.ts";
import { shortHash } from "../stored/keys.ts";
import { isEveryday, MIN_SECRET_LENGTH } from "./secrets.ts";

/** Also as it is escaped in a path, and in a variable's value. */
const REFERENCE = /(?:\$\{|(?:\$|%24)%7B)(\w+)(?:\}|%7D)/g;
const KEY_HEADER = /auth|key|token|secret/;
/** Too long to stand in a page by chance. Not `Basic`, whose hash would let a password be guessed. */
const KEY_VALUE = /^(?!basic )(?:\w+ )?(\S{16,})$/i;

/** `ofHeader` is set for a key that is sent in a header, which some APIs repeat in their `next` links. */
type Named = UrlSecret & { ofHeader?: true };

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
function finderOf({ value, prefix, origins, ofHeader }: Named): RegExp {
  const pattern = Array.from(value, patternOf).join("");
  const isCommon =
    value.length < MIN_SECRET_LENGTH ||
    /^\d+$/.test(value) ||
    origins.join().includes(value) ||
    (!ofHeader && isEveryday(prefix, value));
  return new RegExp(
    isCommon ? String.raw`(?<=(?:[?&;]|\\u0026)${literal(prefix)})${pattern}(?![\w%.~+-])` : pattern,
    "g",
  );
}

export class UrlSecrets {
  readonly #secrets: (Omit<Named, "origins"> & { origins: Set<string>; finder: RegExp })[];

  constructor(secrets: Named[]) {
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

  /** For a URL that a site wrote, so that `${NAME}` in it stays text. */
  escape(url: string): string {
    return url.replace(REFERENCE, (reference, name: string) =>
      this.#secrets.some((secret) => secret.name === name) ? `%24{${name}}` : reference,
    );
  }

  /** With names in the place of values. If the text is to be sent `to` a URL, that host's own values stay, and so do the keys of headers, which a page has only if its site gave it them. */
  hide(text: string, to?: string): string {
    const kept = to === undefined ? {} : this.valuesFor(to);
    return this.#secrets.reduce(
      (rest, { name, finder, ofHeader }) =>
        Object.hasOwn(kept, name) || (to && ofHeader) ? rest : rest.replace(finder, () => `\${${name}}`),
      text,
    );
  }
}

/** Undefined if the crawl has none. `named` are the origins that may have its headers. */
export function urlSecretsOf(
  { urlSecrets = [], headers, requestHeaders }: Secrets,
  named: Set<string>,
): UrlSecrets | undefined {
  const given = [headers, ...Object.values(requestHeaders)]
    .flatMap((one) => Object.entries(one))
    .filter(([name, value]) => !isEveryday(name, value));
  const keys = new Set(given.flatMap(([name, value]) => (KEY_HEADER.test(name) && KEY_VALUE.exec(value)?.[1]) || []));
  const ofHeaders = Array.from(keys, (value): Named => {
    return { name: `SECRET_${shortHash(value).slice(0, 8)}`, value, prefix: "", origins: [...named], ofHeader: true };
  });
  return urlSecrets.length || keys.size ? new UrlSecrets([...urlSecrets, ...ofHeaders]) : undefined;
}
