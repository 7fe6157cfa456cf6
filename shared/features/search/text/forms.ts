// Which words are forms of one word. It knows no language: forms begin alike, and end in different ways.
import { folded, isIdeographic } from "./words.ts";

const STEM = 3;
/** A form that is less like the word than this finds no page on its own. */
export const SURE = 0.46;
/** What a form is worth with the shortest stem, and more for each further letter; and the factors for its ending. */
const LIKENESS = { stem: 0.6, longer: 0.13, eachLetterOfEnding: 0.92, byConsonants: [1.08, 0.85, 0.5], least: 0.4 };
const LETTERS = /^[\p{L}\p{M}]+$/u;
/** Any letter but those with which endings begin: vowels, the Greek s, the suffixes of Arabic and Hebrew, and all of Korean. */
const CONSONANT = /[^aeiouyаеиіоуыэюяьαεηιουωσاويهتنהוית\u0904-\u0914\p{M}\p{sc=Hangul}]/u;
/** Only Vietnamese has these. Its words have no forms, and another accent makes another word. */
const TONAL = /[\u1ea0-\u1ef9ơư]/i;

const inflects = (plain: string): boolean => LETTERS.test(plain) && !isIdeographic(plain);

/** All forms of a word are in one family, which the index keeps together. */
export function familyOf(term: string): string {
  const plain = folded(term);
  return inflects(plain) ? plain.slice(0, STEM) : plain;
}

/** How well another term stands for this one of the query: 1 if it is the same, and 0 if it is no form of it. */
export function likenessTo(term: string, query: string): (other: string) => number {
  if (TONAL.test(query.normalize())) return (other) => Number(other === term);
  const plain = folded(term);
  const hasAccents = plain !== term.normalize("NFD");
  const hasForms = inflects(plain);
  return (other) => {
    if (other === term) return 1;
    const form = folded(other);
    // In a short word an accent often makes another word, and whoever types one means it.
    const accents = !hasAccents ? 0.95 : plain.length > 4 ? 0.9 : 0.5;
    if (form === plain) return accents;
    let same = 0;
    while (same < plain.length && plain[same] === form[same]) same++;
    if (!hasForms || same < STEM || !inflects(form)) return 0;
    const [ending, otherEnding] = [plain.slice(same), form.slice(same)];
    // "Run" is whole in "running", where the doubled letter belongs to it.
    const doubled = !(ending && otherEnding) && (ending || otherEnding)[0] === plain[same - 1] ? 1 : 0;
    const stem = Math.min(1, LIKENESS.stem + LIKENESS.longer * (same + doubled - STEM));
    // "Frost" and "front" part within their stems, while "make" and "making" trade one vowel for another.
    const consonants = [ending, otherEnding].filter((one) => CONSONANT.test(one.charAt(0))).length;
    const parting = ending && otherEnding ? (LIKENESS.byConsonants[consonants] as number) : 1;
    const likeness = stem * parting * LIKENESS.eachLetterOfEnding ** (ending.length + otherEnding.length);
    return likeness < LIKENESS.least ? 0 : likeness;
  };
}
