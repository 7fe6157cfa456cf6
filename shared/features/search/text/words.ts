// Cuts text into the terms of the index, the same for pages and for queries, whatever their language.

/** Each of these characters is a word, and with the next one it makes a pair that may be a longer word. */
const IDEOGRAPH = String.raw`[[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}]&&[\p{L}\p{N}]]`;
/** These have letters and no spaces, so only a dictionary finds their words. */
const UNSPACED = String.raw`[[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]&&[\p{L}\p{M}]]`;
const LETTER = String.raw`[\p{L}\p{N}\p{M}_\u00ad\u200d]`;
const nameOf = (letter: string): string =>
  String.raw`(?:[cfCF]#|[cgCG]\+\+)(?!\w)|${letter}{1,64}(?:(?:[.\-]|::|->)${letter}{1,64}){0,7}`;
const SPACED_TOKEN = new RegExp(nameOf(LETTER), "gv");
/** It takes long to compile, so it is kept for a text that has a character of these blocks. */
const ANY_TOKEN = `${nameOf(`[${LETTER}--${IDEOGRAPH}--${UNSPACED}]`)}|(${IDEOGRAPH})(?=(${IDEOGRAPH})?)|(${UNSPACED}{1,500})`;
const MAY_LACK_SPACES = /[\u0e00-\u109f\u1780-\u19ff\u2e80-\uffff]/;
/** Most tokens are one word, with nothing to take apart. */
const SIMPLE = /^(?:[A-Z]?[a-z]+|[A-Z]+|\d+)$/;
const STARTS_WITH_IDEOGRAPH = new RegExp(`^${IDEOGRAPH}`, "v");
const JOINER = /[.-]>?|::/;
const SEAM = /_+|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L}{3})(?=\d)/u;
const MAY_HAVE_SEAM = /_|.[\p{Lu}\d]/u;
const ASCII = /^[ -~]*$/;
/** Marks that writers are free to leave out: soft hyphens, joiners, and the vowels of Arabic and Hebrew. */
const OPTIONAL = /[\u0591-\u05c7\u064b-\u0652\u0670]|\u0640|\u00ad|\u200d|(?<=i)\u0307/g;
/** Arabic writes its article, and Arabic and Hebrew their shortest words, as a part of the next word. */
const ARTICLE = /^(?:[وف]?[بك]?ال|[وف]?لل)(?=..)/;
const PARTICLE = /^(?:[وفبلك]|[ובלמשכ]?ה|[ובלמשכ])(?=...)/;
/** Letters that Unicode does not take apart, and what is typed for them. */
const PLAIN_LETTERS = new Map(
  "ß:ss æ:ae œ:oe ø:o đ:d ð:d ł:l ı:i ς:σ ة:ه ى:ي ی:ي ک:ك".split(" ").map((pair) => [pair[0], pair.slice(2)]),
);

let segmenter: Intl.Segmenter | undefined;

/** Tells of each token, and where it starts. One is a word, a name such as `os.path.join`, or an ideograph with the next. */
export function eachToken(text: string, visit: (token: string, start: number) => void): void {
  const tokens = MAY_LACK_SPACES.test(text) ? new RegExp(ANY_TOKEN, "gv") : new RegExp(SPACED_TOKEN);
  for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
    const { 0: token, 1: ideograph, 2: next = "", 3: unspaced, index } = match;
    if (unspaced) {
      segmenter ??= new Intl.Segmenter("th", { granularity: "word" });
      for (const part of segmenter.segment(unspaced)) visit(part.segment, index + part.index);
    } else visit(ideograph ? ideograph + next : token, index);
  }
}

/** The same tokens without their places, which is much quicker. */
export function tokensOf(text: string): string[] {
  if (!MAY_LACK_SPACES.test(text)) return text.match(SPACED_TOKEN) ?? [];
  const tokens: string[] = [];
  eachToken(text, (token) => tokens.push(token));
  return tokens;
}

export const isIdeographic = (term: string): boolean => MAY_LACK_SPACES.test(term) && STARTS_WITH_IDEOGRAPH.test(term);

function normal(word: string): string {
  if (ASCII.test(word)) return word.toLowerCase();
  return word
    .normalize("NFKC")
    .toLowerCase()
    .replace(OPTIONAL, "")
    .replace(/[٠-٩۰-۹]/g, (digit) => String(digit.charCodeAt(0) % 16))
    .replace(ARTICLE, "");
}

/** Without accents. A Korean syllable falls into its letters, so that its ending can be told from its stem. */
export function folded(term: string): string {
  if (ASCII.test(term)) return term;
  return term
    .normalize("NFD")
    .replace(/[\u0300-\u036f\u0653-\u0655\u093c]/g, "")
    .replace(/[^ -~]/g, (letter) => PLAIN_LETTERS.get(letter) ?? letter);
}

export interface Terms {
  /** Each takes a position in the text, which is what a phrase is checked by. */
  words: string[];
  /** What several of them make together: `os.path.join`, `path.join`, or a pair of ideographs. */
  wholes: string[];
  /** What they are made of: `drain` and `all` in `drain_all` or `drainAll`. */
  parts: string[];
}

export function termsOf(token: string): Terms {
  if (SIMPLE.test(token)) return { words: [token.toLowerCase()], wholes: [], parts: [] };
  if (isIdeographic(token)) {
    const [first = "", next] = token;
    return { words: [normal(first)], wholes: next ? [normal(token)] : [], parts: [] };
  }
  const pieces = token.split(JOINER);
  const words = pieces.map(normal).filter(Boolean);
  const wholes = words.slice(0, -1).map((_, at) => words.slice(at).join("."));
  // "e-mail" is also written "email".
  if (words.length === 2 && /\p{L}-\p{L}/u.test(token)) wholes.push(words.join(""));
  const parts = new Set(words.map((word) => word.replace(PARTICLE, "")));
  for (const piece of pieces)
    if (MAY_HAVE_SEAM.test(piece)) for (const part of piece.split(SEAM)) parts.add(normal(part));
  return { words, wholes, parts: [...parts].filter((part) => part.length > 1 && !words.includes(part)) };
}

export function wordsOf(text: string): string[] {
  const words: string[] = [];
  for (const token of tokensOf(text)) {
    for (const piece of isIdeographic(token) ? [...token].slice(0, 1) : token.split(JOINER)) words.push(normal(piece));
  }
  return words.filter(Boolean);
}
