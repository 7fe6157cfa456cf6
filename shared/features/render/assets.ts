// Scripts, style sheets and the like. A worker fetches one once for all its pages if it is clearly static.
import { LRUCache } from "lru-cache";
import type { PageAnswer } from "../../browser/types.ts";
import type { OwnReply } from "./own-requests.ts";

const MAX_BYTES = 64 * 2 ** 20;
/** So that a flood of empty answers counts too. */
const ENTRY_BYTES = 2000;
/** A shorter lifetime spares a server under load, and promises nothing for the length of a crawl. */
const MIN_LIFETIME_MS = 60_000;
/** A program gives the present as its answer's date, and may take this long to send it. */
const MIN_AGE_MS = 5000;
/** A bundler names a file after its content: `main.3f9a1c2b.js`, or Vite's `assets/index-BxK3j2a9.js`. */
const FINGERPRINT =
  /[/.-](?=\d{0,63}[a-f])[\da-f]{8,64}(?:\.\w{1,9}){1,2}$|\/assets\/[^/]{1,99}-(?=[^.]{0,7}[A-Z])[\w-]{8}\.\w+$/;

export interface Asset {
  answer: PageAnswer;
  /** Its record in the form that names a file, once a second page has used it. */
  shared?: Promise<Buffer>;
}

/** Whether the server says that the next page would get the same. That some pages did is no proof. */
export function isStatic(url: string, { status, headers }: PageAnswer): boolean {
  const said = (header: string): string => headers.flatMap(([name, text]) => (name === header ? text : [])).join();
  const control = said("cache-control");
  if (![200, 301, 302, 307, 308, 404, 410].includes(status)) return false;
  if (/no-store/i.test(control) || /\*|referer|cookie|authorization/i.test(said("vary"))) return false;
  // A redirect that sets a cookie is a step of some exchange, not the place of a file.
  if (status !== 200 && said("set-cookie")) return false;

  const sentAt = Date.parse(said("date"));
  const maxAge = /max-age=(\d+)/i.exec(control)?.[1];
  const lifetimeMs = maxAge ? Number(maxAge) * 1000 : Date.parse(said("expires")) - sentAt;
  if (lifetimeMs >= MIN_LIFETIME_MS && !/no-cache/i.test(control)) return true;
  if (status !== 200) return (status === 301 || status === 308) && !control;
  // Frameworks put an ETag on what they make, but only a file has a date in the past. File servers that ask for
  // revalidation send both.
  const isOld = sentAt - Date.parse(said("last-modified")) >= MIN_AGE_MS;
  return (isOld && (!control || said("etag") !== "")) || FINGERPRINT.test(new URL(url).pathname);
}

export class Assets {
  /** The last answer for each key. Only one that `lasts` answers another page. */
  readonly #kept = new LRUCache<string, Asset>({
    maxSize: MAX_BYTES,
    sizeCalculation: ({ answer }) => answer.body.length + ENTRY_BYTES,
  });
  readonly #coming = new Map<string, Promise<unknown>>();

  /** `asset` is set if an earlier page got the same answer, so that its body is stored once. */
  async get(key: string, url: string, fetch: () => Promise<OwnReply>): Promise<{ reply: OwnReply; asset?: Asset }> {
    // If that one fails, or its page ends first, each who waited asks for itself.
    if (this.#coming.has(key)) await this.#coming.get(key);
    const known = this.#kept.get(key);
    if (known?.answer.lasts) return { reply: known.answer, asset: known };

    const coming = fetch().then((reply) => {
      if ("refused" in reply) return { reply };
      const { status, body } = reply;
      const lasts = isStatic(url, reply);
      if (!lasts && status === 200 && known?.answer.status === 200 && known.answer.body.equals(body))
        return { reply, asset: known };
      const headers = reply.headers.filter(([name]) => name !== "set-cookie");
      this.#kept.set(key, { answer: { status, headers, body, lasts } });
      return { reply: { ...reply, lasts } };
    });
    const forget = (): boolean => this.#coming.delete(key);
    if (!known) this.#coming.set(key, coming.then(forget, forget));
    return coming;
  }
}
