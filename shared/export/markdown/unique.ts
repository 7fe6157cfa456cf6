// Finds the pages that repeat another: they share a canonical URL, or their text.
import { hash } from "node:crypto";
import type { StoredPage } from "../../crawl/read/results.ts";
import { canonicalUrl } from "../../web/url.ts";
import type { Text } from "./convert.ts";

interface Member {
  key: string;
  /** Digests. */
  address: string;
  canonical?: string;
  text?: string;
}

export interface Repeats {
  /** Of the pages to leave out. */
  keys: Set<string>;
  /** How many of them say something else than the page that stays. */
  differing: number;
}

const digest = (text: string): string => hash("sha1", text, "base64");

/** Two copies in different places resolve their links differently. A picture is known by its file's name. */
const wordsOf = (markdown: string): string =>
  markdown.replace(/\]\(((?:\\.|[^\s()\\])+)/g, (_, url: string) => {
    return `](${/\.(?:png|jpe?g|gif|webp|avif|svg)(?:\?|$)/i.test(url) ? url.slice(url.lastIndexOf("/")) : ""}`;
  });

/** Holds three digests for each page. */
export class Groups {
  readonly #members: Member[] = [];
  readonly #leaders = new Map<string, string>();

  #leaderOf(name: string): string {
    let leader = name;
    for (let next = this.#leaders.get(leader); next; next = this.#leaders.get(leader)) leader = next;
    for (let at = name; at !== leader; ) {
      const next = this.#leaders.get(at) as string;
      this.#leaders.set(at, leader);
      at = next;
    }
    return leader;
  }

  add({ key }: StoredPage, { markdown, canonical }: Text): void {
    const member: Member = {
      key,
      address: digest(`url ${key}`),
      canonical: canonical && digest(`url ${canonicalUrl(canonical)}`),
      text: markdown ? digest(`text ${wordsOf(markdown)}`) : undefined,
    };
    this.#members.push(member);
    for (const name of [member.canonical, member.text]) {
      const [one, other] = [this.#leaderOf(member.address), name && this.#leaderOf(name)];
      if (other && one !== other) this.#leaders.set(one, other);
    }
  }

  /** The page that stays is the canonical one, else that with the shortest URL, so that every crawl picks the same. */
  repeats(): Repeats {
    const named = new Set(this.#members.map(({ canonical }) => canonical));
    const rank = ({ address, canonical = address }: Member): number =>
      named.has(address) ? (canonical === address ? 0 : 1) : 2;
    const kept = new Map<string, Member>();
    const repeats: Repeats = { keys: new Set(), differing: 0 };
    const order = (a: Member, b: Member): number =>
      rank(a) - rank(b) || a.key.length - b.key.length || (a.key < b.key ? -1 : 1);
    for (const member of this.#members.sort(order)) {
      const leader = this.#leaderOf(member.address);
      const first = kept.get(leader);
      if (!first) kept.set(leader, member);
      else repeats.keys.add(member.key);
      if (first && first.text !== member.text) repeats.differing++;
    }
    return repeats;
  }
}
