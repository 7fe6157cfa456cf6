// Scripts, style sheets and the like, which a worker fetches once for all its pages.
import QuickLRU from "quick-lru";
import type { PageAnswer } from "../../../render/types.ts";
import { headerOf } from "../../../web/types.ts";
import { sha256 } from "../../stored/keys.ts";
import type { OwnReply } from "./own-requests.ts";

const MAX_BYTES = 64 * 2 ** 20;
/** So that a flood of empty answers counts too. */
const ENTRY_BYTES = 2000;
/** Many servers forbid caching of everything. More pages than there are tabs must get one answer to show that it is a file. */
const PAGES_TO_AGREE = 5;
const MAX_DOUBTED = 2000;

export interface Asset {
  answer: PageAnswer;
  /** Its record in the form that names a file, once a second page has used it. */
  shared?: Promise<Buffer>;
}

/** Whether an answer would be the same for the next page, as far as its status and headers tell. */
function sameAgain({ status, headers }: PageAnswer): "yes" | "maybe" | "no" {
  const said = (header: string): string => headers.flatMap(([name, text]) => (name === header ? text : [])).join();
  const [control, vary] = [said("cache-control"), said("vary")];
  if (![200, 301, 302, 307, 308, 404, 410].includes(status) || /\*|referer/i.test(vary)) return "no";
  // A redirect that sets a cookie is a step of some exchange, not the place of a file.
  if (status !== 200 && said("set-cookie")) return "no";
  if (/no-store/i.test(control) || /cookie|authorization/i.test(vary)) return "maybe";
  if (/max-age=0*[1-9]/i.test(control) && !/no-cache/i.test(control)) return "yes";
  // Frameworks put an ETag on what they make, but only a file has a date.
  const isMadeAnew = (control || said("etag")) && !said("last-modified");
  return isMadeAnew || status === 302 || status === 307 ? "maybe" : "yes";
}

export class Assets {
  /** The least recently used first. */
  readonly #kept = new Map<string, Asset>();
  readonly #coming = new Map<string, Promise<unknown>>();
  /** The pages that have got one and the same answer. */
  readonly #doubted = new QuickLRU<string, { hash: string; pages: string[] } | "varies">({ maxSize: MAX_DOUBTED });
  #bytes = 0;

  /** `asset` is set if the answer was fetched for an earlier page. */
  async get(key: string, page: string, fetch: () => Promise<OwnReply>): Promise<{ reply: OwnReply; asset?: Asset }> {
    // If that one fails, or its page ends first, each who waited asks for itself.
    if (this.#coming.has(key)) await this.#coming.get(key);
    const asset = this.#kept.get(key);
    if (asset) {
      this.#kept.delete(key);
      this.#kept.set(key, asset);
      return { reply: asset.answer, asset };
    }
    const coming = fetch().then((reply) =>
      !("refused" in reply) && this.#lasts(key, page, reply) ? this.#keep(key, reply) : reply,
    );
    const forget = (): boolean => this.#coming.delete(key);
    if (this.#doubted.get(key) !== "varies") this.#coming.set(key, coming.then(forget, forget));
    return { reply: await coming };
  }

  #lasts(key: string, page: string, answer: PageAnswer): boolean {
    const same = sameAgain(answer);
    if (same !== "maybe") return same === "yes";
    const hash = `${answer.status} ${headerOf(answer.headers, "location")} ${sha256(answer.body)}`;
    const known = this.#doubted.get(key) ?? { hash, pages: [] };
    // A page that asks twice is waiting for a change.
    const varies = known === "varies" || known.hash !== hash || known.pages.includes(page);
    this.#doubted.set(key, varies ? "varies" : { hash, pages: [...known.pages, page] });
    return !varies && known.pages.length + 1 >= PAGES_TO_AGREE;
  }

  #keep(key: string, first: PageAnswer): PageAnswer {
    if (this.#kept.has(key)) return first;
    const { status, body } = first;
    const headers = first.headers.filter(([name]) => name !== "set-cookie");
    this.#kept.set(key, { answer: { status, headers, body, lasts: true } });
    this.#bytes += body.length + ENTRY_BYTES;
    for (const [oldest, { answer }] of this.#kept) {
      if (this.#bytes <= MAX_BYTES) break;
      this.#kept.delete(oldest);
      this.#bytes -= answer.body.length + ENTRY_BYTES;
    }
    return { ...first, lasts: true };
  }
}
