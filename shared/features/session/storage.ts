// The tokens that a login left in web storage. A page's script puts them into headers of its own choosing, so a
// request that is sent again after a new login would otherwise still hold the old one.

import { LRUCache } from "lru-cache";
import type { WebStorage } from "../../browser/types.ts";
import { MIN_SECRET_LENGTH, spellingsOf } from "../../crawl/rules/secrets.ts";
import { tryJson } from "../../spec/json.ts";
import { MAX_STORAGE_CHARACTERS } from "../../spec/limits.ts";
import type { FetchRequest } from "../../web/types.ts";
import { originOf } from "../../web/url.ts";

const MAX_DEPTH = 8;
const MAX_VALUES = 2000;
const MAX_ORIGINS = 50;
/** Storage also holds names and settings, which must stay readable wherever else they appear. */
const SECRET_KEY = /token|jwt|secret|password|credential|(auth|session|key|sid)\W*$/i;

/** The word's own key. A user's name and id may lie beside it, under a key such as `auth-token`. */
const TOKEN_KEY = /(?:(?<!(?:page|next|continuation)[_-]?)token|jwt|secret)$/i;

const TOKEN_ENDPOINT = /token|refresh|renew|auth|session/i;

type Entries = WebStorage[string]["local"];

/** Each word that could be a token, with its place. Apps keep JSON in storage, and JSON within that. */
function* wordsIn(value: unknown, place: string, depth: number): Generator<[place: string, word: string]> {
  if (depth > MAX_DEPTH) return;
  const inner = typeof value === "string" && /^[[{"]/.test(value) ? tryJson(value) : undefined;
  if (inner !== undefined) yield* wordsIn(inner, place, depth + 1);
  else if (typeof value === "string") {
    const word = value.replace(/^Bearer /i, "");
    if (word.length >= MIN_SECRET_LENGTH && !/\s/.test(word)) yield [place, word];
  } else if (typeof value === "object" && value !== null) {
    for (const [key, entry] of Object.entries(value)) yield* wordsIn(entry, `${place}/${key}`, depth + 1);
  }
}

const wordsOf = (storage: WebStorage): [place: string, word: string][] =>
  Object.entries(storage).flatMap(([origin, { local, session }]) =>
    [...local, ...session].flatMap(([key, value]) => [...wordsIn(value, `${origin} ${key}`, 0)]),
  );

/** Does to `kept` what turned `before` into `after`. Of new keys it takes only those of tokens, and it removes none. */
function withChanges(kept: Entries = [], before: Entries = [], after: Entries = []): Entries {
  const old = new Map(before);
  const changed = after.filter(([key, value]) => (old.has(key) ? old.get(key) !== value : SECRET_KEY.test(key)));
  return [...new Map([...kept, ...changed])];
}

export class StoredTokens {
  /** What the present login has at each place. */
  #words = new Map<string, string>();
  /** The place of each word, of this login and the last few. */
  readonly #places = new LRUCache<string, string>({ max: 2 * MAX_VALUES });
  /** By origin, the headers in which pages have sent it a word. */
  readonly #sent = new LRUCache<string, Record<string, string>>({ max: MAX_ORIGINS });
  readonly #secretPlaces = new Set<string>();
  /** The places whose words pages have sent as tokens. */
  readonly #used = new Set<string>();

  get secrets(): string[] {
    return [...this.#secretPlaces].flatMap((place) => this.#words.get(place) ?? []);
  }

  adopt(storage: WebStorage = {}): void {
    const words = wordsOf(storage);
    const isSecret = ([place]: [string, string]): boolean => SECRET_KEY.test(place.slice(place.indexOf(" ")));
    const secret = words.filter(isSecret).slice(0, MAX_VALUES);
    this.#words = new Map([...secret, ...words].slice(0, MAX_VALUES));
    for (const [place, word] of this.#words) this.#places.set(word, place);
    for (const [place] of secret) this.#secretPlaces.add(place);
  }

  /** Puts the present login's word in the place of an earlier one's. */
  renewIn({ url, headers, body }: FetchRequest): void {
    const sent = `${url} ${body ?? ""}`;
    const asksForToken = body !== undefined && TOKEN_ENDPOINT.test(sent.slice(0, url.length + 200));
    for (const place of asksForToken ? this.#words.keys() : this.#secretPlaces) {
      const word = this.#words.get(place);
      if (word && spellingsOf(word).some((spelling) => sent.includes(spelling))) this.#used.add(place);
    }
    for (const [name, value] of Object.entries(headers)) {
      if (/^(referer|origin|accept.*|content-type|user-agent)$/.test(name)) continue;
      const start = value.lastIndexOf(" ") + 1;
      const place = this.#places.get(value.slice(start));
      const word = place && this.#words.get(place);
      if (!word) continue;
      headers[name] = value.slice(0, start) + word;
      this.#secretPlaces.add(place);
      this.#used.add(place);
      this.#sent.set(originOf(url), { ...this.#sent.get(originOf(url)), [name]: value });
    }
  }

  /** Undefined unless a page has replaced a token. What else it stores is not kept, so that no page depends on another. */
  renewalOf(before: WebStorage, after: WebStorage): ((kept?: WebStorage) => WebStorage) | undefined {
    const old = new Map(wordsOf(before));
    const renewed = wordsOf(after).filter(([place, word]) => this.#used.has(place) && old.get(place) !== word);
    if (!renewed.length || JSON.stringify(after).length > MAX_STORAGE_CHARACTERS) return undefined;
    for (const [place] of renewed) this.#secretPlaces.add(place);
    return (kept = {}) => {
      const changed = Object.entries(after).map(([origin, now]) => {
        const [local, session] = (["local", "session"] as const).map((area) =>
          withChanges(kept[origin]?.[area], before[origin]?.[area], now[area]),
        );
        return [origin, { local, session }];
      });
      return { ...kept, ...Object.fromEntries(changed) };
    };
  }

  /** The words of a page's storage that are surely tokens: by their keys, or since the page sent and replaced them. */
  heldIn(before: WebStorage, after: WebStorage): string[] {
    const [old, now] = [new Map(wordsOf(before)), new Map(wordsOf(after))];
    const isToken = (place: string): boolean =>
      TOKEN_KEY.test(place) || (this.#used.has(place) && now.has(place) && old.get(place) !== now.get(place));
    return [...now, ...old].flatMap(([place, word]) => (isToken(place) ? word : []));
  }

  /** For a request that no page made: the headers with which pages have shown their session to this origin. */
  addTo({ url, headers }: FetchRequest): void {
    Object.assign(headers, this.#sent.get(originOf(url)));
  }
}
