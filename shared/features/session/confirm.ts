// Settles a login or cookies that gave no sign of their own, by asking for the crawl's pages as a guest too.
import type { Jar } from "../../crawl/fetch/cookies.ts";
import { isOk } from "../../crawl/fetch/record.ts";
import { isFailure, type Reply } from "../../crawl/rules/retries.ts";
import { contentTypeOf } from "../../web/types.ts";
import { MEMBERS_MARKS } from "./login/marks.ts";
import { shownBy, wordsIn } from "./login/shown.ts";
import type { Session } from "./session.ts";

/** For each worker. Of a site that shows so many pages to all alike, only one in `SAMPLED` is compared from then on. */
const MAX_COMPARED = 200;
const SAMPLED = 20;
const PRICE = /\p{Sc} ?\d[\d.,]{0,15}|\d[\d.,]{0,15} ?\p{Sc}/gu;

interface View {
  text: string;
  /** Without the numbers that may be a clock's or a counter's. */
  steady: string;
}

const REFUSED: View = { text: "", steady: "" };

/** What a page says. Undefined if that cannot be told. */
function viewOf(url: string, reply: Reply): View | undefined {
  if (isFailure(reply)) return undefined;
  if (!isOk(reply)) return reply.status < 405 ? REFUSED : undefined;
  const shown = shownBy({ url, contentType: contentTypeOf(reply.headers), body: reply.body });
  return { text: shown.text, steady: `${shown.offersLogout} ${wordsIn(shown)} ${shown.text.match(PRICE)}` };
}

type Ask = (asMember: boolean, jar?: Jar) => Promise<Reply>;

export class Confirmation {
  readonly #session: Session;
  /** A site gives a guest a session too, and may show what that has seen. */
  readonly #guestsJar: Jar = { cookies: [] };
  #seen = 0;

  constructor(session: Session) {
    this.#session = session;
  }

  /** `got` is the page as the crawl got it, and `ask` asks for it again. */
  async see(url: string, got: Reply, marks: number | undefined, ask: Ask): Promise<void> {
    const session = this.#session;
    const { login, number } = session.stored;
    const isMarked = !login && (marks ?? 0) >= MEMBERS_MARKS;
    if (!isMarked && !((login || session.mayBeMembers(url)) && (await this.#differs(url, got, ask)))) return;
    await session.change((stored) =>
      stored.number === number && stored.unconfirmed ? { ...stored, unconfirmed: undefined } : stored,
    );
  }

  async #differs(url: string, got: Reply, ask: Ask): Promise<boolean> {
    if (isFailure(got) || !(isOk(got) || got.status === 304)) return false;
    if (++this.#seen > MAX_COMPARED && this.#seen % SAMPLED !== 0) return false;
    const view = async (asMember: boolean) => viewOf(url, await ask(asMember, this.#guestsJar));
    const own = isOk(got) ? viewOf(url, got) : await view(true);
    const guest = own && own !== REFUSED ? await view(false) : undefined;
    if (!own || !guest) return false;
    this.#session.isAlike = this.#session.isAlike !== false && guest.text === own.text;
    if (guest.steady === own.steady) return false;
    if (guest === REFUSED) return true;
    // A page that is new each time, or has a notice that is shown once, also differs.
    return (await view(false))?.steady === guest.steady && (await view(true))?.steady === own.steady;
  }
}
