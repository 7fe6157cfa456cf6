// Which values are secrets, and how they are taken out of a text.

import { ORDINARY } from "../../spec/credentials/hosts.ts";
import type { Secrets } from "../../spec/types.ts";
import type { Headers } from "../../web/types.ts";

export const HIDDEN = "[secret]";
/** A shorter value, such as a language, is no secret, and would be found in any text. */
export const MIN_SECRET_LENGTH = 8;

const NAMES_SECRET =
  /key(?!word)|token|secret|pass|pwd|sess|sig|cred|access|cookie|auth(?:orization|entication)?\b(?!-)/i;
const NAMES_USER = /(?:user|login|^log|mail|identifier)(?:[-_]?(?:name|id))?]?$/i;
const WORD = String.raw`\p{L}[\p{Ll}\p{Lo}]{0,14}`;
const WORDS_OR_EMAIL = new RegExp(String.raw`^(?:${WORD}(?:[.-]${WORD}|(?: ${WORD})*)|[\w.+-]+@[\w-]+\.[\w.-]+)$`, "u");
/** A longer one may be a key that is sent in a user's place. */
const MAX_USER_LENGTH = 19;

/** Whether a header's or a parameter's value is one that ordinary data holds too, such as `northwind` in `X-Tenant`. */
export const isEveryday = (name: string, value: string): boolean =>
  WORDS_OR_EMAIL.test(value) && !NAMES_SECRET.test(name);

/** All but a user's name, which sites put in their links. */
function textsIn(value: unknown, name = ""): string[] {
  if (typeof value === "object" && value !== null)
    return Object.entries(value).flatMap(([key, inner]) => textsIn(inner, key));
  const text = String(value ?? "");
  return NAMES_USER.test(name) && (text.length <= MAX_USER_LENGTH || isEveryday(name, text)) ? [] : [text];
}

/** Such an answer cannot stand in for the site's: a link in its headers would lead elsewhere. */
export const hasHidden = (headers: Headers): boolean => headers.some(([, value]) => value.includes(HIDDEN));

/** As it is, and as a URL, a form and JSON would hold it. */
export function spellingsOf(text: string): string[] {
  if (/^[\w.-]*$/.test(text)) return [text];
  const inForm = new URLSearchParams({ text }).toString().slice("text=".length);
  const inUrl = encodeURIComponent(Buffer.from(text).toString());
  return [text, inForm, inUrl, JSON.stringify(text).slice(1, -1)];
}

/** Each value that is not ordinary, and the parts of it that a site may repeat alone. */
export function secretsOfHeaders(headers: Record<string, string>): string[] {
  return Object.entries(headers).flatMap(([name, value]) => {
    if (ORDINARY.test(name) || isEveryday(name, value)) return [];
    if (name === "cookie") return [value, ...value.split(";").map((pair) => pair.slice(pair.indexOf("=") + 1).trim())];
    const token = value.slice(value.lastIndexOf(" ") + 1);
    const basic = /^basic /i.test(value) ? Buffer.from(token, "base64").toString() : "";
    return [value, token, basic.slice(basic.indexOf(":") + 1)];
  });
}

/** All that a spec gives, but its cookies, which the session holds, and the secrets of URLs, which keep their names. */
export function secretsOfSettings({ headers, requestHeaders, bodySecrets, proxies, login }: Secrets): string[] {
  return [
    ...[headers, ...Object.values(requestHeaders)].flatMap(secretsOfHeaders),
    ...textsIn([bodySecrets, login?.form, login?.json]),
    ...proxies.map((proxy) => decodeURIComponent(new URL(proxy).password)),
  ].filter(({ length }) => length >= MIN_SECRET_LENGTH);
}

/** Gives a function that hides the values in a text. */
export function hiding(values: string[]): (text: string) => string {
  const secrets = values.filter(({ length }) => length >= MIN_SECRET_LENGTH).flatMap(spellingsOf);
  secrets.sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);
}

/** A long message is cut at its end or at a "…", which may fall within a secret. */
export function hideInMessage(values: string[], message: string): string {
  const secrets = values.flatMap(spellingsOf);
  const withoutStart = (part: string): string => {
    for (const secret of secrets) {
      for (let length = Math.min(secret.length, part.length); length >= MIN_SECRET_LENGTH; length--)
        if (part.endsWith(secret.slice(0, length))) return part.slice(0, -length) + HIDDEN;
    }
    return part;
  };
  return hiding(values)(message).split("…").map(withoutStart).join("…");
}
