// URLs for people to read. The dashboard uses this too, so it needs nothing of Node.

/** One character's escapes in UTF-8. */
const ESCAPED = /%[0-7][\da-f]|%[c-f][\da-f](?:%[89ab][\da-f]){1,3}/gi;

function unescapeIf(text: string, wanted: RegExp): string {
  return text.replace(ESCAPED, (escapes) => {
    const bytes = Uint8Array.from(escapes.split("%").slice(1), (hex) => Number.parseInt(hex, 16));
    const character = new TextDecoder().decode(bytes);
    return !character.includes("\ufffd") && wanted.test(character) ? character : escapes;
  });
}

/** Decodes each escape that is UTF-8, and leaves the others and any bare `%` as they are. */
export const unescaped = (text: string): string => unescapeIf(text, /./su);

/** Shows the letters and signs of every script as themselves. ASCII stays escaped, and so does what cannot be seen. */
export const legible = (url: string): string =>
  unescapeIf(url, /^(?![\p{ASCII}\p{Default_Ignorable_Code_Point}])[\p{L}\p{M}\p{N}\p{P}\p{S}]$/u);
