// Settles a login that gave no sign of its own, by asking for the crawl's pages as a guest too.
import { isOk } from "../../crawl/fetch/record.ts";
import { isFailure, type Reply } from "../../crawl/rules/retries.ts";
import { contentTypeOf } from "../../web/types.ts";
import { shownBy, wordsIn } from "./login/shown.ts";
import type { Session } from "./session.ts";

/** For each worker. A site that shows so many pages to all alike is spared further requests. */
const MAX_COMPARED = 200;
const REFUSED = "";

/** What a page says, or `REFUSED`. Undefined if that cannot be told. */
function viewOf(url: string, reply: Reply): string | undefined {
  if (isFailure(reply)) return undefined;
  if (!isOk(reply)) return reply.status < 405 ? REFUSED : undefined;
  const shown = shownBy({ url, contentType: contentTypeOf(reply.headers), body: reply.body });
  return `${shown.offersLogout} ${wordsIn(shown)}`;
}

export class Confirmation {
  readonly #session: Session;
  #compared = 0;

  constructor(session: Session) {
    this.#session = session;
  }

  /** `got` is the page as the crawl got it, and `ask` asks for it again. */
  async see(url: string, got: Reply, ask: (asMember: boolean) => Promise<Reply>): Promise<void> {
    const { unconfirmed, number } = this.#session.stored;
    const own = unconfirmed && viewOf(url, got);
    if (!own || this.#compared++ >= MAX_COMPARED) return;
    const guest = viewOf(url, await ask(false));
    if (guest === undefined || guest === own) return;
    // A page that is new each time, or has a notice that is shown once, also differs.
    if (guest !== REFUSED && (viewOf(url, await ask(false)) !== guest || viewOf(url, await ask(true)) !== own)) return;
    await this.#session.change((stored) => (stored.number === number ? { ...stored, unconfirmed: undefined } : stored));
  }
}
