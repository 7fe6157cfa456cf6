// Finds the pages that repeat another: they have the same text, or share a canonical URL and most of their text.
import { hash } from "node:crypto";
import type { StoredPage } from "../../crawl/read/results.ts";
import { canonicalUrl } from "../../web/url.ts";
import type { Text } from "./convert.ts";

/** Of all the runs of words in two pages, near copies have this share in common. */
const NEAR = 0.6;
/** How many of a page's runs stand for all of them. */
const SAMPLE_RUNS = 64;
/** Some sites give every page one canonical URL, and comparing each pair of those would take too long. */
const MAX_COMPARED = 50;
/** In scripts without spaces, each character counts as a word. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[^\s\p{P}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]+/gu;

interface Member {
  key: string;
  /** Digests. */
  address: string;
  canonical?: string;
  text?: string;
  sample: Uint32Array;
}

const digest = (text: string): string => hash("sha1", text, "base64");

/** Two copies in different places resolve their links differently. A picture is known by its file's name. */
const wordsOf = (markdown: string): string =>
  markdown.replace(/\]\(((?:\\.|[^\s()\\])+)/g, (_, url: string) => {
    return `](${/\.(?:png|jpe?g|gif|webp|avif|svg)(?:\?|$)/i.test(url) ? url.slice(url.lastIndexOf("/")) : ""}`;
  });

const mixed = (hash: number): number => Math.imul(hash ^ (hash >>> 15), 0x85ebca6b);

/** The smallest hashes of the text's runs of three words, as in MinHash. */
function sampleOf(text: string): Uint32Array {
  const runs: number[] = [];
  let [first, second] = [0, 0];
  for (const word of text.match(WORD) ?? []) {
    let third = 0x811c9dc5;
    for (let at = 0; at < word.length; at++) third = Math.imul(third ^ word.charCodeAt(at), 0x01000193);
    runs.push(mixed(mixed(mixed(first) ^ second) ^ third));
    first = second;
    second = third;
  }
  const sample = new Set<number>();
  for (const run of new Uint32Array(runs).sort()) if (sample.add(run).size === SAMPLE_RUNS) break;
  return Uint32Array.from(sample);
}

function isNear({ sample: one }: Member, { sample: other }: Member): boolean {
  const either = Uint32Array.from(new Set([...one, ...other]))
    .sort()
    .subarray(0, SAMPLE_RUNS);
  return either.filter((run) => one.includes(run) && other.includes(run)).length >= NEAR * either.length;
}

/** Holds three digests and a sample for each page. */
export class Groups {
  readonly #members = new Map<string, Member>();
  #repeats: Set<string> | undefined;

  add({ key }: StoredPage, { markdown, canonical }: Text): void {
    const text = wordsOf(markdown);
    this.#repeats = undefined;
    this.#members.set(key, {
      key,
      address: digest(key),
      canonical: canonical && digest(canonicalUrl(canonical) ?? canonical),
      text: markdown ? digest(text) : undefined,
      sample: sampleOf(text),
    });
  }

  /** The keys to leave out. What stays is the canonical page, else the shortest URL, so every crawl picks the same. */
  repeats(): Set<string> {
    if (this.#repeats) return this.#repeats;
    const members = [...this.#members.values()];
    const named = new Set(members.map(({ canonical }) => canonical));
    const rank = ({ address, canonical = address }: Member): number =>
      named.has(address) ? (canonical === address ? 0 : 1) : 2;
    const order = (a: Member, b: Member): number =>
      rank(a) - rank(b) || a.key.length - b.key.length || (a.key < b.key ? -1 : 1);
    const texts = new Set<string | undefined>();
    /** The pages that stay, by each canonical URL that they name or have. */
    const kept = new Map<string, Member[]>();
    const repeats = new Set<string>();
    for (const member of members.sort(order)) {
      const { key, address, canonical, text } = member;
      const urls = [...new Set([address, canonical])]
        .filter((url) => url !== undefined)
        .filter((url) => named.has(url));
      const isRepeat =
        (text && texts.has(text)) || urls.some((url) => kept.get(url)?.some((one) => isNear(one, member)));
      texts.add(text);
      if (isRepeat) repeats.add(key);
      for (const url of isRepeat ? [] : urls) {
        const others = kept.get(url) ?? [];
        if (others.length < MAX_COMPARED) kept.set(url, [...others, member]);
      }
    }
    this.#repeats = repeats;
    return repeats;
  }
}
