// Finds the pages that repeat another: they have the same text, or share a canonical URL and most of their text.
import { hash } from "node:crypto";
import { crc32 } from "node:zlib";
import type { StoredPage } from "../../crawl/read/results.ts";
import { canonicalUrl } from "../../web/url.ts";
import type { Text } from "./convert.ts";

/** Of all the runs of words in two pages, near copies have this share in common. */
const NEAR = 0.6;
const RUN_WORDS = 3;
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

/** The smallest hashes of the text's runs of words, as in MinHash. */
function sampleOf(text: string): Uint32Array {
  const words = text.match(WORD) ?? [];
  const runs = new Set(words.map((_, at) => crc32(words.slice(at, at + RUN_WORDS).join(" "))));
  return Uint32Array.from(runs).sort().slice(0, SAMPLE_RUNS);
}

function isNear({ sample: one }: Member, { sample: other }: Member): boolean {
  const either = Uint32Array.from(new Set([...one, ...other]))
    .sort()
    .subarray(0, SAMPLE_RUNS);
  return either.filter((run) => one.includes(run) && other.includes(run)).length >= NEAR * either.length;
}

/** Holds three digests and a sample for each page. */
export class Groups {
  readonly #members: Member[] = [];

  add({ key }: StoredPage, { markdown, canonical }: Text): void {
    const text = wordsOf(markdown);
    this.#members.push({
      key,
      address: digest(key),
      canonical: canonical && digest(canonicalUrl(canonical) ?? canonical),
      text: markdown ? digest(text) : undefined,
      sample: sampleOf(text),
    });
  }

  /** The keys to leave out. What stays is the canonical page, else the shortest URL, so every crawl picks the same. */
  repeats(): Set<string> {
    const named = new Set(this.#members.map(({ canonical }) => canonical));
    const rank = ({ address, canonical = address }: Member): number =>
      named.has(address) ? (canonical === address ? 0 : 1) : 2;
    const order = (a: Member, b: Member): number =>
      rank(a) - rank(b) || a.key.length - b.key.length || (a.key < b.key ? -1 : 1);
    const texts = new Set<string | undefined>();
    /** The pages that stay, by each canonical URL that they name or have. */
    const kept = new Map<string, Member[]>();
    const repeats = new Set<string>();
    for (const member of this.#members.sort(order)) {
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
    return repeats;
  }
}
