// Tells a session that has run out from a page that no session gets, and renews the first.
//
// Refused pages wait in one line, and no other page is asked for while anyone is in it. Each in turn renews the
// session if it must, and is asked for again. At first a refusal is reason enough for a login. Once a fresh session
// has refused a page too, it takes a probe: a request for a page that only a live session gets.

import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { Host } from "../../crawl/fetch/host.ts";
import { isOk } from "../../crawl/fetch/record.ts";
import { type Outgoing, PUT_OFF, type Send } from "../../crawl/fetch/send.ts";
import type { Visitor } from "../../crawl/fetch/visitor.ts";
import { namesLogin } from "../../crawl/rules/login.ts";
import { isFailure, type Reply } from "../../crawl/rules/retries.ts";
import { robotsAllow } from "../../web/robots.ts";
import type { Answer, FetchRequest } from "../../web/types.ts";
import { hostOf, originOf } from "../../web/url.ts";
import type { Session } from "./session.ts";
import { asksForPassword, isRefusal } from "./signs.ts";

/** Where no probe can be had, a session counts as fresh for this long. */
export const FRESH_MS = 60_000;
/** Only other workers' logins, or sessions that last a page or two, take a page this far. */
const MAX_ASKS = 6;
const CANDIDATES = 3;
const MAX_PROBED_HOSTS = 50;

/** A request for a page or for a page's own data, both of which have a host. */
type Asking = Outgoing & { host: Host };

export class Refusals {
  readonly #visitor: Visitor;
  readonly #next: Send;
  readonly #session: Session;
  readonly #line = pLimit(1);
  #inLine = 0;
  /** By host, the latest pages that the session got. */
  readonly #candidates = new LRUCache<string, string[]>({ max: MAX_PROBED_HOSTS });
  /** The session under which a refused page was last got. */
  #lastWorking = 0;
  /** Counts refusals. One probe settles all that came before it. */
  #refusals = 0;
  #settled = 0;

  constructor(visitor: Visitor, session: Session, next: Send) {
    this.#visitor = visitor;
    this.#session = session;
    this.#next = next;
  }

  /** Sends a request with the session. For a page, a refusal that a login can mend is not the last word. */
  readonly send: Send = async (request) => {
    const { purpose, host } = request;
    if (purpose === "guest") return this.#next(this.#asGuest(request));
    // A login has its own cookies, and a robots.txt that has led to another host has none.
    if (!host && purpose !== "robots" && this.#session.isPasted) {
      const { cookie, ...headers } = request.headers;
      return this.#next({ ...request, headers });
    }
    if (!host) return this.#next(request);
    if (purpose === "page" || purpose === "data") return this.#ask({ ...request, host });
    const reply = await this.#send(request);
    // Most assets are public, and so would say nothing of a session. They count only once they are refused.
    if (purpose !== "asset" || isFailure(reply) || !this.#isRefusal(request.url, reply)) return reply;
    reply.release?.();
    return this.#ask({ ...request, host });
  };

  /** It keeps the user's language and consent, so that only the session makes its pages differ. */
  #asGuest(request: Outgoing): Outgoing {
    const { cookie: given, ...headers } = request.headers;
    const cookie = this.#session.isPasted || !given ? this.#session.choicesAt(request.url) : given;
    return { ...request, headers: cookie ? { ...headers, cookie } : headers };
  }

  #isRefusal(url: string, reply: Reply): boolean {
    return !isFailure(reply) && isRefusal(this.#visitor.spec, this.#session, url, reply);
  }

  async #ask(request: Asking): Promise<Reply> {
    const { host } = request;
    const session = this.#session;
    while (this.#inLine > 0) await this.#line(() => {});
    if (session.failure) return PUT_OFF;
    const { number } = session.stored;
    const reply = await this.#send(request);
    if (!this.#visitor.spec.login) return reply;
    if (isFailure(reply) || !this.#isRefusal(request.url, reply)) {
      if (mayBeProbe(request, reply))
        this.#candidates.set(host.name, [request.url, ...(this.#candidates.get(host.name) ?? [])].slice(0, CANDIDATES));
      return reply;
    }
    reply.release?.();
    const refusal = { ...reply, release: undefined };
    if (await this.#leadsHome(request, refusal, number)) return refusal;
    const nth = ++this.#refusals;
    this.#inLine++;
    return this.#line(() => this.#again(request, refusal, number, nth).finally(() => this.#inLine--));
  }

  #send(request: Outgoing): Promise<Reply> {
    return this.#next(this.#session.signed(request));
  }

  async #again(request: Asking, first: Answer, refusedBy: number, nth: number): Promise<Reply> {
    const { host } = request;
    const session = this.#session;
    let [refusal, number] = [first, refusedBy];
    for (let asks = 1; asks < MAX_ASKS; asks++) {
      // Another worker may have logged in already.
      if (session.stored.number === number && nth > this.#settled) await session.change((stored) => stored);
      if (session.stored.number === number) {
        const isOwn = asks > 1 && session.stored.login?.by === session.worker;
        // If it has got another refused page, it did work, and may have run out since.
        if (isOwn && this.#lastWorking !== number) return this.#doubt(host).then(() => refusal);
        if (!isOwn && !(await this.#hasRunOut(request, asks > 1 ? ++this.#refusals : nth)))
          return request.signal.aborted ? PUT_OFF : refusal;
        await session.renew(number, request.signal);
      }
      if (session.failure || request.signal.aborted) return PUT_OFF;
      number = session.stored.number;
      const reply = await this.#send(request);
      if (isFailure(reply) || !this.#isRefusal(request.url, reply)) return this.#noteGot(request, reply, number);
      reply.release?.();
      refusal = { ...reply, release: undefined };
      if (await this.#leadsHome(request, refusal, number)) break;
    }
    return refusal;
  }

  /** A login at an address such as `/index.php` is also the start page, to which members are sent too. */
  async #leadsHome({ host, turn, signal }: Asking, answer: Answer, number: number): Promise<boolean> {
    const { spec } = this.#visitor;
    const session = this.#session;
    const { form, formUrl: url } = session.stored;
    if (!form || !url || answer.status < 300 || answer.status >= 400) return false;
    if ([url, spec.login?.url ?? url].some((one) => namesLogin(new URL(one))) || hostOf(url) !== host.name)
      return false;
    const request = (await this.#visitor.requester())({ url });
    const reply = await this.#send({ ...request, purpose: "probe", host, turn: turn && { host }, signal });
    if (isFailure(reply)) return false;
    reply.release?.();
    const isHome = isOk(reply) && session.stored.number === number && !asksForPassword(reply);
    if (isHome) session.sentHome.add(answer.headers);
    return isHome;
  }

  async #doubt(host: Host): Promise<void> {
    // If a probe called for this login, it was wrong.
    await this.#session.change((stored) => ({
      ...stored,
      doubtful: true,
      witnesses: stored.witnesses?.filter(([name]) => name !== host.name),
    }));
  }

  #noteGot(request: Asking, reply: Reply, number: number): Reply {
    if (!isFailure(reply)) this.#lastWorking = number;
    if (mayBeProbe(request, reply)) this.#candidates.set(request.host.name, [request.url]);
    return reply;
  }

  async #hasRunOut(request: Asking, nth: number): Promise<boolean> {
    const { doubtful, login } = this.#session.stored;
    if (!doubtful) return true;
    if (nth <= this.#settled) return false;
    const probe = await this.#probeFor(request);
    if (!probe) return this.#visitor.ports.clock.now() - (login?.at ?? 0) > FRESH_MS;
    const before = this.#refusals;
    const refused = await this.#refuses(request, probe, true);
    if (!refused) this.#settled = before;
    return refused;
  }

  /** A page that the session got can be the probe if it is refused without one. */
  async #probeFor(request: Asking): Promise<string | undefined> {
    const { host } = request;
    const known = this.#session.stored.witnesses?.find(([name]) => name === host.name)?.[1];
    if (known) return known;
    const candidates = this.#candidates.get(host.name) ?? (await seedAt(this.#visitor, request));
    this.#candidates.set(host.name, []);
    for (const url of candidates) {
      if (!(await this.#refuses(request, url, false))) continue;
      await this.#session.change((stored) => ({
        ...stored,
        witnesses: [...(stored.witnesses ?? []).slice(1 - MAX_PROBED_HOSTS), [host.name, url]],
      }));
      return url;
    }
    return undefined;
  }

  /** Leaves no record, and reads the body only where that can show a refusal. */
  async #refuses({ host, turn, signal }: Asking, url: string, asMember: boolean): Promise<boolean> {
    const { form } = this.#session.stored;
    const request: Outgoing = {
      ...(await this.#visitor.requester())({ url }),
      ...(asMember ? { purpose: "probe", host } : { purpose: "guest" }),
      read: form ? "whole" : "none",
      turn: turn && { host },
      signal,
    };
    if (asMember) this.#session.tokens.addTo(request);
    const reply = await this.send(request);
    if (!isFailure(reply)) reply.release?.();
    return this.#isRefusal(url, reply);
  }
}

/** Only a GET can be asked for again with no harm. */
const mayBeProbe = ({ method }: FetchRequest, reply: Reply): boolean =>
  method === "GET" && !isFailure(reply) && (isOk(reply) || reply.status === 304);

/** The candidate of a worker that has got no page of this host yet. */
async function seedAt(visitor: Visitor, request: Asking): Promise<string[]> {
  const origin = originOf(request.url);
  const seed = visitor.spec.seeds.find((one) => typeof one === "string" && originOf(one) === origin);
  if (typeof seed !== "string" || seed === request.url) return [];
  const known = request.host.state.robots[origin];
  const isAllowed =
    !visitor.spec.robots || (known && "rules" in known && robotsAllow(await visitor.robots(known.rules), seed));
  return isAllowed ? [seed] : [];
}
