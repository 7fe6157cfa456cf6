// Scripts, style sheets and the like, which a worker fetches once for all its pages.
import type { PageAnswer } from "../../../render/types.ts";
import type { OwnReply } from "./own-requests.ts";

const MAX_BYTES = 64 * 2 ** 20;
/** So that a flood of empty answers counts too. */
const ENTRY_BYTES = 2000;

export interface Asset {
  answer: PageAnswer;
  /** Its record in the form that names a file, once a second page has used it. */
  shared?: Promise<Buffer>;
}

/** An answer that would be the same a moment later, and for another session. */
const isLasting = ({ status }: PageAnswer): boolean => [200, 301, 302, 307, 308, 404, 410].includes(status);

export class Assets {
  /** The least recently used first. */
  readonly #kept = new Map<string, Asset>();
  readonly #coming = new Map<string, Promise<unknown>>();
  #bytes = 0;

  /** `asset` is set if the answer was fetched for an earlier page. */
  async get(key: string, fetch: () => Promise<OwnReply>): Promise<{ reply: OwnReply; asset?: Asset }> {
    // If that one fails, or its page ends first, each who waited asks for itself.
    if (this.#coming.has(key)) await this.#coming.get(key);
    const asset = this.#kept.get(key);
    if (asset) {
      this.#kept.delete(key);
      this.#kept.set(key, asset);
      return { reply: asset.answer, asset };
    }
    const coming = fetch().then((reply) => {
      if (!("refused" in reply) && isLasting(reply)) this.#keep(key, reply);
      return reply;
    });
    const forget = (): boolean => this.#coming.delete(key);
    this.#coming.set(key, coming.then(forget, forget));
    return { reply: await coming };
  }

  #keep(key: string, { status, headers, body }: PageAnswer): void {
    // A redirect that sets a cookie is a step of some exchange, not the place of a file.
    if (this.#kept.has(key) || (status !== 200 && headers.some(([name]) => name === "set-cookie"))) return;
    this.#kept.set(key, { answer: { status, headers: headers.filter(([name]) => name !== "set-cookie"), body } });
    this.#bytes += body.length + ENTRY_BYTES;
    for (const [oldest, { answer }] of this.#kept) {
      if (this.#bytes <= MAX_BYTES) break;
      this.#kept.delete(oldest);
      this.#bytes -= answer.body.length + ENTRY_BYTES;
    }
  }
}
