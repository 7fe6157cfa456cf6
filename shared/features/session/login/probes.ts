// Holds what a site shows to a login's cookies against what it shows to a stranger.

import { isOk } from "../../../crawl/fetch/record.ts";
import { namesLogin } from "../../../crawl/rules/login.ts";
import type { Login } from "../../../spec/types.ts";
import { LoginError, LoginTry } from "./attempt.ts";
import { formsOf, formWith } from "./form.ts";
import { asPersonSees } from "./look.ts";
import { greets, type Shown, shownBy, wordsIn } from "./shown.ts";

/** An open page may have the form beside its content, so one that is `refused` need not be `closed`. */
export type View = Shown & { closed: boolean; refused: boolean; words: string };

/** Whom the site takes the login for. With `differs`, a page has other words for it, but still links to the login. */
type Taken = "member" | "guest" | "differs" | undefined;

export class Probes {
  /** The names of the cookies and stored values that strangers were given too. */
  readonly common = new Set<string>();
  readonly #attempt: LoginTry;
  readonly #login: Login;
  readonly #guests = new Map<string, View | undefined>();

  constructor(attempt: LoginTry, login: Login) {
    this.#attempt = attempt;
    this.#login = login;
  }

  async asGuest(url: string): Promise<View | undefined> {
    if (!this.#guests.has(url)) this.#guests.set(url, await this.#asStranger(url));
    return this.#guests.get(url);
  }

  async takenAt(url: string): Promise<Taken> {
    const own = await this.#view(this.#attempt, url);
    const guest = own && (await this.asGuest(url));
    if (!own || !guest) return undefined;
    const gainsLogout = own.offersLogout && !guest.offersLogout;
    if (own.refused) return gainsLogout ? "member" : own.closed ? "guest" : undefined;
    if (guest.refused || gainsLogout || (guest.asksToLogIn && !own.asksToLogIn)) return "member";
    // An error that waited for the next page also makes it differ.
    if (own.words === guest.words || (own.complains && !guest.complains)) return undefined;
    if ((await this.#asStranger(url))?.words !== guest.words) return undefined;
    return own.asksToLogIn ? "differs" : "member";
  }

  /** Whether the page that a login led to is a guest's page with a notice on it: a complaint, or words that do not last. */
  async hasNotice(url: string, shown: Shown): Promise<boolean> {
    const guest = await this.asGuest(url);
    if (!guest || guest.closed || guest.words === wordsIn(shown)) return false;
    const [own, usual] = [new Set(wordsIn(shown).split(" ")), new Set(guest.words.split(" "))];
    if (![...usual].every((word) => own.has(word))) return false;
    if (shown.complains && !guest.complains) return true;
    const text = [...own].filter((word) => !usual.has(word)).join(" ");
    return !greets({ ...shown, text }) && (await this.#view(this.#attempt, url))?.words === guest.words;
  }

  async #asStranger(url: string): Promise<View | undefined> {
    const stranger = new LoginTry(this.#attempt.visitor, new Map(), this.#attempt.signal);
    const view = await this.#view(stranger, url);
    for (const name of stranger.held().keys()) this.common.add(name);
    return view;
  }

  /** Undefined where the site fails, which is no reason to send the values again. */
  async #view(attempt: LoginTry, url: string): Promise<View | undefined> {
    const { encoding } = attempt.visitor.spec;
    const { form } = this.#login;
    try {
      const page = await asPersonSees(attempt, url);
      const shown = shownBy(page, encoding);
      const isSentAway = page.url !== url && namesLogin(new URL(page.url));
      const hasForm = form !== undefined && formWith(formsOf(page, encoding), form) !== undefined;
      const closed = [401, 403].includes(page.status) || isSentAway;
      const refused = closed || hasForm;
      return refused || isOk(page) ? { ...shown, closed, refused, words: wordsIn(shown) } : undefined;
    } catch (error) {
      if (error instanceof LoginError) return undefined;
      throw error;
    }
  }
}
