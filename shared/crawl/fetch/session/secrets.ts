// Takes a session's secrets out of text that is about to be stored or shown.

/** A shorter value, such as a language, is no secret, and would be found in any text. */
export const MIN_SECRET_LENGTH = 8;

export const textsIn = (value: unknown): string[] =>
  typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [String(value ?? "")];

/** As it is, and as a URL, a form and JSON would hold it. */
export function spellingsOf(text: string): string[] {
  if (/^[\w.-]*$/.test(text)) return [text];
  const inForm = new URLSearchParams({ text }).toString().slice("text=".length);
  const inUrl = encodeURIComponent(Buffer.from(text).toString());
  return [text, inForm, inUrl, JSON.stringify(text).slice(1, -1)];
}

export function hider(values: string[]): (text: string) => string {
  const secrets = values.filter(({ length }) => length >= MIN_SECRET_LENGTH).flatMap(spellingsOf);
  secrets.sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, "[secret]"), text);
}
