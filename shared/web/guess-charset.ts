// The charset of a body that declares none and is not UTF-8.

import { analyse, type Match } from "chardet";
import { kept } from "../memoize.ts";

const WESTERN = "windows-1252";
const SEARCHED_BYTES = 256 * 1024;
const SAMPLE_BYTES = 2048;
/** Fewer bytes outside ASCII than this prove nothing. */
const LEAST_EVIDENCE = { latin: 16, other: 8 };
/** Of 100: how far a guess must be ahead of the best Western one. */
const LEAST_LEAD = 10;
/** The detector's names. Those of Baltic text are left out, since it takes Finnish and Estonian for that. */
const CANDIDATES = {
  latin: /^(?:UTF-8|ISO-8859-[29]|windows-125[04])$/,
  other: /^(?:UTF-8|Shift_JIS|EUC-..|GB18030|Big5|KOI8-R|ISO-8859-[5-8]|windows-(?:125[1356]|874))$/,
};
const MARKUP = /<(script|style)\b[\s\S]*?(?:<\/\1|$)|<[a-z/!][^<>\x80-\xff]*>/gi;

const countHigh = (text: string): number => text.replace(/[^\x80-\xff]+/g, "").length;

/** In a Latin script, an accented letter stands among plain ones. In any other, they come in runs. */
function isLatin(text: string): boolean {
  // A row of one sign, such as no-break spaces, is no word.
  const letters = text.replace(/([\x80-\xff])\1{2,}/g, " ");
  const inRuns = countHigh(letters.match(/[\x80-\xff](?:[@-~]?[\x80-\xff]){2,}/g)?.join("") ?? "");
  return inRuns < LEAST_EVIDENCE.other || inRuns * 2 <= countHigh(letters);
}

/** The detector is sure of real text in two bytes a character, and half sure of much else. */
const isWeak = ({ name, confidence }: Match): boolean => confidence < (/^(?:Shift|EUC|GB|Big)/.test(name) ? 60 : 15);

function guess(body: Buffer): string {
  const text = body.toString("latin1", 0, SEARCHED_BYTES).replace(MARKUP, " ");
  // Markup and English menus would outvote the text, so only the passages with such bytes are judged.
  const words = text.split(/[\t\n\r ]+/);
  const isHigh = words.map((word) => /[\x80-\xff]/.test(word));
  const near = (reach: number): string =>
    words
      .filter((_, at) => isHigh.slice(Math.max(0, at - reach), at + reach + 1).includes(true))
      .join(" ")
      .slice(0, SAMPLE_BYTES);
  const own = near(0);
  const script = isLatin(own) ? "latin" : "other";
  const sample = script === "latin" ? near(8) : own;
  if (countHigh(sample) < LEAST_EVIDENCE[script]) return WESTERN;
  const matches = analyse(Buffer.from(sample, "latin1"));
  const best = matches.find((match) => CANDIDATES[script].test(match.name) && !isWeak(match));
  const western = matches.find(({ name }) => name === "ISO-8859-1" || name === WESTERN)?.confidence ?? 0;
  return best && best.confidence >= western + LEAST_LEAD ? best.name : WESTERN;
}

/** A label of the Encoding Standard. A weak guess gives windows-1252. Each reader of a page asks, and it costs milliseconds. */
export const guessCharset = kept(guess);
