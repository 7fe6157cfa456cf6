// From a query's text to the postings of what it asks for. No text is an error: only a pair of quotes has a meaning.
import { familyOf, likenessTo, SURE } from "../text/forms.ts";
import { nameTerm } from "../text/names.ts";
import { eachToken, folded, isIdeographic, termsOf, wordsOf } from "../text/words.ts";
import type { Entry, Index } from "./index-reader.ts";

const PHRASE = /"([^"]*)"|[“„]([^“”„]*)[“”]/g;
/** These bound what a search reads. The rarest terms and the likest forms are kept. */
const MAX_TERMS = 32;
const MAX_FORMS = 10;
/** The postings of a form in more passages than this are left unread, if it is worth less than this share of the rarest term. */
const COMMON = { passages: 20_000, share: 0.25 };
/** Beside a word's 1. The whole query may be a name, and so may a word of it that looks like code. */
const WEIGHT = { ideograph: 0.5, pair: 0.7, whole: 1, part: 0.3, name: 2.5, pluralName: 1.6, nameInside: 0.7 };

export interface Form {
  term: string;
  likeness: number;
  postings: Buffer;
}

export interface Wanted {
  term: string;
  /** What a full match is worth: more for a rarer term. */
  worth: number;
  /** Such a term ranks the pages that others have found. */
  isWeak: boolean;
  forms: Form[];
}

export interface Query {
  text: string;
  terms: Wanted[];
  /** For each word of each phrase, the postings of its spellings. */
  phrases: Buffer[][][];
}

function askedIn(text: string): Map<string, { weight: number; isWeak: boolean }> {
  const asked = new Map<string, { weight: number; isWeak: boolean }>();
  const ask = (term: string | undefined, weight: number, isWeak = false): void => {
    if (term && (asked.get(term)?.weight ?? 0) < weight) asked.set(term, { weight, isWeak });
  };
  let followsIdeograph = false;
  eachToken(text, (token) => {
    const { words, wholes, parts } = termsOf(token);
    // One ideograph of a longer word is in many other words too.
    const isPaired = isIdeographic(token) && wholes.length > 0;
    const isWeak = isPaired || followsIdeograph;
    followsIdeograph = isPaired;
    for (const word of words) ask(word, isWeak ? WEIGHT.ideograph : 1, isWeak);
    for (const whole of wholes) ask(whole, isPaired ? WEIGHT.pair : WEIGHT.whole);
    for (const part of parts) ask(part, WEIGHT.part);
    if (/\w[._:]\w|[a-z][A-Z]/.test(token)) ask(nameTerm(token), WEIGHT.nameInside);
  });
  ask(nameTerm(text), WEIGHT.name);
  ask(nameTerm(`${text.trim()}s`), WEIGHT.pluralName);
  return asked;
}

/** Gives the same promise for the same key. */
function once<Key, Value>(load: (key: Key) => Promise<Value>): (key: Key) => Promise<Value> {
  const loaded = new Map<Key, Promise<Value>>();
  return (key) => loaded.get(key) ?? (loaded.set(key, load(key)).get(key) as Promise<Value>);
}

export async function readQuery(index: Index, text: string): Promise<Query> {
  const [family, postings] = [once(index.family), once(index.postings)];
  // As in BM25, but a little steeper, since a question has many words that say nothing.
  const rarity = (passages: number): number =>
    Math.log(1 + (Math.max(0, index.passages - passages) + 0.5) / (passages + 0.5)) ** 1.2;

  async function lookUp([term, { weight, isWeak }]: [string, { weight: number; isWeak: boolean }]) {
    const likenessOf = likenessTo(term, text);
    const found: { entry: Entry; likeness: number }[] = [];
    for (const entry of await family(familyOf(term))) {
      const likeness = likenessOf(entry.term);
      if (likeness > 0) found.push({ entry, likeness });
    }
    const promise = ({ entry, likeness }: (typeof found)[0]): number =>
      likeness === 1 ? Infinity : likeness ** 4 * Math.log(2 + entry.passages);
    const forms = found.sort((a, b) => promise(b) - promise(a)).slice(0, MAX_FORMS);
    const passages = forms.reduce((sum, { entry, likeness }) => sum + entry.passages * likeness ** 2, 0);
    return { term, isWeak, forms, worth: weight * rarity(Math.max(1, passages)) };
  }

  const known = await Promise.all([...askedIn(text)].map(lookUp));
  const rarest = known
    .sort((a, b) => b.worth - a.worth)
    .filter(({ forms }) => forms.length > 0)
    .slice(0, MAX_TERMS);
  const least =
    COMMON.share * (rarest.find(({ isWeak, forms }) => !isWeak && (forms[0]?.likeness ?? 0) >= SURE)?.worth ?? 0);
  const isIdle = ({ passages }: Entry, worth: number): boolean => passages > COMMON.passages && worth < least;
  const terms = [...rarest, ...known.filter(({ forms }) => forms.length === 0)].map(async ({ forms, ...wanted }) => {
    const loading = forms.map(async ({ entry, likeness }) => ({
      term: entry.term,
      likeness,
      postings: isIdle(entry, wanted.worth * likeness) ? Buffer.alloc(0) : await postings(entry),
    }));
    return { ...wanted, forms: await Promise.all(loading) };
  });

  const spellings = async (word: string): Promise<Buffer[]> =>
    Promise.all((await family(familyOf(word))).filter(({ term }) => folded(term) === folded(word)).map(postings));
  const quoted = [...text.matchAll(PHRASE)].map(([, plain, curly]) => wordsOf(plain ?? curly ?? ""));
  const phrases = quoted.filter((words) => words.length > 0).map((words) => Promise.all(words.map(spellings)));
  const [allTerms, allPhrases] = await Promise.all([Promise.all(terms), Promise.all(phrases)]);
  return { text, terms: allTerms, phrases: allPhrases };
}
