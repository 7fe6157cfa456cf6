// What numbers and dates have in common, in any script.

/** Longer text is prose, in which a number or date is not looked for. */
export const MAX_VALUE_LENGTH = 10_000;

/** Each script's ten digits stand in a row in Unicode, and some scripts' rows adjoin. */
function digitOf(digit: string): string {
  const code = digit.codePointAt(0) as number;
  let zero = code;
  while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
  return String((code - zero) % 10);
}

/** With ASCII for digits and wide forms, and without the invisible marks of direction. */
export function plainCharacters(text: string): string {
  if (/^[ -~]*$/.test(text)) return text;
  return text
    .replace(/\p{Cf}/gu, "")
    .replace(/[\uff01-\uff5e]/g, (wide) => String.fromCharCode(wide.charCodeAt(0) - 0xfee0))
    .replace(/(?![0-9])\p{Nd}/gu, digitOf);
}

/** A pattern for any of the words, the longest first. With no words it matches nothing. */
export const anyOf = (words: Iterable<string>): string =>
  `(?:${
    [...new Set(words)]
      .sort((a, b) => b.length - a.length)
      .map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"))
      .join("|") || "(?!)"
  })`;
