// Indexes pages in memory, until there are enough of them to be written as a segment.
import { deflateSync } from "node:zlib";
import type { Text } from "../../../export/markdown/convert.ts";
import { unescaped } from "../../../web/legible.ts";
import { Writer } from "../format/bytes.ts";
import { hashOf, type PageHead, packRecords, SLICES, type StoredPassage, sliceOf, UNIT } from "../format/layout.ts";
import { familyOf } from "../text/forms.ts";
import { namesIn, nameTerm } from "../text/names.ts";
import { type Passage, passagesOf } from "../text/passages.ts";
import { termsOf, tokensOf } from "../text/words.ts";

/** These bound a segment's memory. */
const MAX = { bytes: 8 * 2 ** 20, terms: 80_000 };

/** How often a word counts for a passage, if it is in a heading: one that it begins with, lies under, or lies further under. */
const COUNT = { begins: 2, under: 1, outer: 0.4, inLink: 0.3 };
/** What a word adds to a page, beside the 1 that it can have in a passage. */
const PAGE = { title: 1, address: 0.4, text: 0.4 };
/** How surely each kind of label shows that the passage is about what it names. */
const NAME = { title: 1, id: 0.8, heading: 0.7, entry: 0.5 };
const USUAL_WORDS = { passage: 100, page: 600 };

/** BM25, with k1 = 1 and b = 0.7. Its usual lengths are fixed, so that a page's weights depend on no other page. */
const saturated = (count: number, length: number, usual: number): number =>
  count / (count + 0.3 + (0.7 * length) / usual);

class Term {
  passages = 0;
  lastPage = -1;
  isName = false;
  /** Where its postings start and end in the log. */
  readonly spans: number[] = [];
  /** Where it was first and last met in the page being read, or -1. */
  first = -1;
  last = -1;
  /** How much of that page's title or address it is, or for a name, how surely it is the page's. */
  about = 0;
}

export class SegmentBuilder {
  readonly #terms = new Map<string, Term>();
  readonly #tokens = new Map<string, { words: Term[]; others: Term[] }>();
  readonly #log = new Writer();
  readonly #rest = new Writer();
  readonly #pages: Buffer[] = [];
  #pageBytes = 0;
  #passages = 0;
  /** Of the page being read. */
  #met: Term[] = [];
  /** Four numbers for each time that a term is met: its passage, its count in thousandths, its position or -1, and its next time or -1. */
  readonly #times: number[] = [];
  #timesEnd = 0;
  readonly #headings = new Map<string, Term[]>();
  #position = 0;

  get isFull(): boolean {
    return this.#log.length + this.#pageBytes > MAX.bytes || this.#terms.size > MAX.terms;
  }

  get isEmpty(): boolean {
    return this.#pages.length === 0;
  }

  readonly #term = (text: string): Term => {
    let term = this.#terms.get(text);
    if (!term) {
      term = new Term();
      this.#terms.set(detached(text), term);
    }
    return term;
  };

  #meet(term: Term, passage: number, count: number, position = -1): void {
    const times = this.#times;
    const at = this.#timesEnd;
    this.#timesEnd += 4;
    times[at] = passage;
    times[at + 1] = Math.round(1000 * count);
    times[at + 2] = position;
    times[at + 3] = -1;
    if (term.first < 0) {
      term.first = at;
      this.#met.push(term);
    } else times[term.last + 3] = at;
    term.last = at;
  }

  #termsOf(token: string): { words: Term[]; others: Term[] } {
    let terms = this.#tokens.get(token);
    if (!terms) {
      const { words, wholes, parts } = termsOf(token);
      terms = { words: words.map(this.#term), others: wholes.concat(parts).map(this.#term) };
      this.#tokens.set(detached(token), terms);
    }
    return terms;
  }

  /** A heading is asked for again by each passage under it. */
  #termsIn(heading: string): Term[] {
    let terms = this.#headings.get(heading);
    if (!terms) {
      terms = [];
      for (const token of tokensOf(heading)) terms.push(...this.#termsOf(token).words, ...this.#termsOf(token).others);
      this.#headings.set(heading, terms);
    }
    return terms;
  }

  /** Returns its number of words. */
  #read(text: string, passage: number, count: number): number {
    const start = this.#position;
    for (const token of tokensOf(text)) {
      const { words, others } = this.#termsOf(token);
      for (let at = 0; at < words.length; at++) this.#meet(words[at] as Term, passage, count, this.#position++);
      for (let at = 0; at < others.length; at++) this.#meet(others[at] as Term, passage, count);
    }
    return this.#position - start;
  }

  #name(label: string, passage: number, weight: number): void {
    for (const [name, sureness] of namesIn(label)) {
      const text = nameTerm(name);
      if (!text) continue;
      const term = this.#term(text);
      term.isName = true;
      this.#meet(term, passage, weight * sureness);
    }
  }

  /** The shorter a title is, the more each of its words says what the page is about. */
  #about(text: string, weight: number): void {
    const terms = new Set(this.#termsIn(text));
    for (const term of terms) {
      if (term.first < 0) this.#meet(term, 0, 0);
      term.about = Math.max(term.about, weight / Math.sqrt(Math.max(2, terms.size)));
    }
  }

  #passage({ text, headings, label, entries, linked }: Passage, number: number): number {
    // A link names what another page is about.
    const length = this.#read(text, number, 1 - ((1 - COUNT.inLink) * linked) / (text.length || 1));
    // A defined term is a heading too, and its id is often its full name.
    const term = label && !label.depth ? [label.id?.includes(".") ? label.id : label.text.replace(/\(.*/s, "")] : [];
    const [own = "", ...outer] = [...term, ...headings.toReversed()];
    for (const term of this.#termsIn(own)) this.#meet(term, number, label ? COUNT.begins : COUNT.under);
    for (const heading of outer) for (const term of this.#termsIn(heading)) this.#meet(term, number, COUNT.outer);
    if (label)
      this.#name(
        label.text,
        number,
        label.depth === 1 ? NAME.title : label.depth || label.id ? NAME.heading : NAME.entry,
      );
    for (const entry of entries) this.#name(entry, number, NAME.entry);
    if (label?.id) this.#name(label.id, number, NAME.id);
    return length;
  }

  add(url: string, { title, markdown, places }: Pick<Text, "title" | "markdown" | "places">): void {
    const passages = passagesOf(markdown, places);
    if (passages.length === 0) passages.push({ text: "", headings: [], entries: [], linked: 0 });
    // A title is read as a part of the first passage, with a gap that no phrase crosses.
    this.#read(title ?? "", 0, 1);
    this.#position++;
    this.#name(title ?? "", 0, NAME.title);
    this.#about(title ?? "", PAGE.title);
    this.#about(passages[0]?.headings[0] ?? "", PAGE.title);
    this.#about(
      unescaped(/([^/]*?)(?:\/index)?(?:\.\w+|\/)?$/.exec(new URL(url).pathname.slice(-200))?.[1] ?? ""),
      PAGE.address,
    );
    const lengths = passages.map((passage, number) => this.#passage(passage, number));
    for (const term of this.#met) this.#post(term, lengths);
    [this.#met, this.#timesEnd, this.#position] = [[], 0, 0];
    this.#headings.clear();

    const lines: (PageHead | StoredPassage)[] = passages.map((one) => [one.text, one.headings, one.anchor ?? null]);
    const json = [[url, title ?? null], ...lines].map((line) => JSON.stringify(line)).join("\n");
    // A copy, since zlib's own buffer has at least 16 KB.
    const record = Buffer.from(deflateSync(json, { level: 1 }));
    this.#pages.push(record);
    this.#pageBytes += record.length;
    this.#passages += passages.length;
  }

  /** Writes what the page has of a term, as `layout.ts` describes. */
  #post(term: Term, lengths: number[]): void {
    const { isName } = term;
    const log = this.#log;
    const rest = this.#rest;
    const times = this.#times;
    let total = 0;
    let best = 0;
    let lastPassage = 0;
    let lastPosition = 0;
    for (let start = term.first, end = start; start >= 0; start = end) {
      const passage = times[start] as number;
      let count = 0;
      let words = 0;
      for (; end >= 0 && times[end] === passage; end = times[end + 3] as number) {
        const more = (times[end + 1] as number) / 1000;
        count = isName ? Math.max(count, more) : count + more;
        if (times[end + 2] !== -1) words++;
      }
      const weight = Math.round(
        UNIT * (isName ? count : saturated(count, lengths[passage] as number, USUAL_WORDS.passage)),
      );
      rest.number(passage - lastPassage);
      rest.number(weight);
      rest.number(words);
      for (let at = start; at !== end; at = times[at + 3] as number) {
        const position = times[at + 2] as number;
        if (position === -1) continue;
        rest.number(position - lastPosition);
        lastPosition = position;
      }
      total += count;
      best = Math.max(best, weight);
      lastPassage = passage;
      term.passages++;
    }
    const start = log.length;
    log.number(this.#pages.length - term.lastPage);
    log.number(
      isName ? 0 : Math.round(UNIT * (term.about + PAGE.text * saturated(total, this.#position, USUAL_WORDS.page))),
    );
    log.number(best);
    log.sized(rest.bytes, rest.length);
    term.spans.push(start, log.length);
    rest.length = 0;
    term.first = -1;
    term.about = 0;
    term.lastPage = this.#pages.length;
  }

  finish(): { pages: Buffer; terms: Buffer; counts: { pages: number; passages: number } } {
    const slices = Array.from({ length: SLICES }, () => new Writer());
    const postings = new Writer();
    for (const [text, { passages, spans }] of this.#terms) {
      for (let at = 0; at < spans.length; at += 2)
        postings.copy(this.#log.bytes, spans[at] as number, spans[at + 1] as number);
      const slice = slices[sliceOf(hashOf(familyOf(text)))] as Writer;
      slice.sized(Buffer.from(text));
      slice.number(passages);
      slice.sized(postings.bytes, postings.length);
      postings.length = 0;
    }
    const counts = { pages: this.#pages.length, passages: this.#passages };
    return { pages: packRecords(this.#pages), terms: packRecords(slices.map((slice) => slice.take())), counts };
  }
}

/** In V8 a part of a string keeps the whole of it alive. */
const detached = (text: string): string => (text.length < 13 ? text : Buffer.from(text).toString());
