// A browser's cookies: a cookies.txt, or JSON as extensions and Playwright save it. No message repeats a value.
import { messageOf, UsageError } from "../../shared/errors.ts";
import { parseJson } from "../../shared/spec/json.ts";
import { MAX_SPEC_BYTES } from "../../shared/spec/limits.ts";
import { isMapping } from "../../shared/spec/parse/shape.ts";
import { GARBLED, isGarbled, readTextFile } from "./text-file.ts";

export interface CookiesFile {
  cookies: unknown[];
  /** Words where the file has this cookie. */
  placeOf(index: number): string;
}

const HTTP_ONLY = /^#HttpOnly_/i;
/** Domain, subdomains, path, secure, expiry, name, value. Pasted text has spaces for the tabs. */
const WITH_TABS = /^(\S+) *\t *(true|false) *\t([^\t]*)\t *(true|false) *\t *([^\t]*)\t([^\t]*)(?:\t([^\t]*))?$/i;
const WITH_SPACES = /^(\S+)\s+(true|false)\s+(\/\S*)\s+(true|false)\s+(-?[\d.]+)\s+(\S+)(?:\s+(.*))?$/i;

function fromLines(file: string, text: string): CookiesFile {
  const numbers: number[] = [];
  const cookies = text.split("\n").flatMap((written, index) => {
    const line = written.trim().replace(HTTP_ONLY, "");
    if (!line || line.startsWith("#")) return [];
    if (isGarbled(line)) throw new UsageError(`${file}:${index + 1}: ${GARBLED}`);
    const [, domain, subdomains, path, secure, expires, name, value = ""] =
      WITH_TABS.exec(line) ?? WITH_SPACES.exec(line) ?? [];
    if (domain === undefined) {
      const advice = /^(cookie:\s*)?[^\s=]+=/i.test(line) ? '; for a Cookie header, use --header "Cookie: …"' : "";
      const fields = "domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value";
      throw new UsageError(
        `${file}:${index + 1}: expected a line of a cookies.txt, with tabs between ${fields}${advice}`,
      );
    }
    numbers.push(index + 1);
    return {
      name,
      value,
      domain,
      hostOnly: /false/i.test(subdomains ?? "") && !domain.startsWith("."),
      path,
      secure,
      expires,
      httpOnly: HTTP_ONLY.test(written.trim()),
    };
  });
  return { cookies, placeOf: (index) => `${file}:${numbers[index]}` };
}

function fromJson(file: string, text: string): CookiesFile {
  if (isGarbled(text)) throw new UsageError(`${file}: ${GARBLED}`);
  let value: unknown;
  try {
    value = parseJson(text);
  } catch (error) {
    throw new UsageError(`${file}: ${messageOf(error)}`);
  }
  const cookies = isMapping(value) ? (value.cookies ?? ("origins" in value ? [] : "name" in value && [value])) : value;
  if (!Array.isArray(cookies) || !cookies.every(isMapping)) {
    throw new UsageError(
      `${file}: expected a list of cookies, each with name, value and domain, or { "cookies": […] }`,
    );
  }
  const origins = isMapping(value) && Array.isArray(value.origins) ? value.origins : [];
  const placeOf = (index: number): string =>
    index < cookies.length ? `${file}: cookie ${index + 1}` : `${file}: origin ${index + 1 - cookies.length}`;
  return { cookies: [...cookies, ...origins], placeOf };
}

export async function readCookiesFile(file: string): Promise<CookiesFile> {
  const text = await readTextFile(file, MAX_SPEC_BYTES);
  const read = /^\s*[[{]/.test(text) ? fromJson(file, text) : fromLines(file, text);
  if (!read.cookies.length)
    throw new UsageError(`${file}: there is no cookie in it: log in, and save the cookies again`);
  return read;
}
