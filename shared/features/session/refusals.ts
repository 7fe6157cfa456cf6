// Tells a session that has run out from a page that no session gets, and renews the first.
//
// Refused pages wait in one line, and no other page is asked for while anyone is in it. Each in turn renews the
// session if it must, and is asked for again. At first a refusal is reason enough for a login. Once a fresh session
// has refused a page too, it takes a witness: a page that only a live session gets.

import pLimit from "p-limit";
import QuickLRU from "quick-lru";
import { ask } from "../../crawl/fetch/ask.ts";
import { PUT_OFF } from "../../crawl/fetch/gap.ts";
import type { Host } from "../../crawl/fetch/host.ts";
import { isOk } from "../../crawl/fetch/record.ts";
import type { Visitor } from "../../crawl/fetch/visitor.ts";
import { isFailure, type Reply } from "../../crawl/rules/retries.ts";
import type { Spec } from "../../spec/types.ts";
import { robotsAllow } from "../../web/robots.ts";
import type { Answer, FetchRequest } from "../../web/types.ts";
import { originOf } from "../../web/url.ts";
import { hookRequest } from "../hooks/feature.ts";
import type { Session } from "./session.ts";
import { isLogin, isRefusal, seemsGuestView } from "./signs.ts";

/** Where no witness can be had, a session counts as fresh for this long. */
const FRESH_MS = 60_000;
/** Only other workers' logins, or sessions that last a page or two, take a page this far. */
const MAX_ASKS = 6;
const CANDIDATES = 3;
const MAX_WITNESSES = 50;

interface Asking {
  visitor: Visitor;
  host: Host;
  request: FetchRequest & { signal: AbortSignal };
}

export class Refusals {
  readonly #spec: Spec;
  readonly #session: Session;
  readonly #line = pLimit(1);
  #inLine = 0;
  /** By host, the latest pages that the session got. */
  readonly #candidates = new QuickLRU<string, string[]>({ maxSize: MAX_WITNESSES });
  /** The session under which a refused page was last got. */
  #redeemed = 0;
  /** Counts refusals. A witness that was asked after some speaks for all of them. */
  #refusals = 0;
  #cleared = 0;

  constructor(spec: Spec, session: Session) {
    this.#spec = spec;
    this.#session = session;
  }

  isRefusal(url: string, reply: Reply): boolean {
    return !isFailure(reply) && isRefusal(this.#spec, this.#session, url, reply);
  }

  /** Reason enough to doubt the session, though a guest's view is recorded like any page if it stays. */
  #isDoubted({ url, method }: FetchRequest, reply: Reply): boolean {
    if (this.isRefusal(url, reply)) return true;
    return method === "GET" && !isFailure(reply) && seemsGuestView(this.#spec, this.#session, url, reply);
  }

  isLogin(url: string): boolean {
    return isLogin(this.#spec, this.#session, url);
  }

  /**
   * For a rendered page whose script left for the login, as one does that finds its token too old. No request shows
   * whether the session lasts, so once a fresh one has been refused it takes time to doubt it again.
   */
  async renewForScript({ ports }: Visitor, number: number, signal: AbortSignal): Promise<void> {
    const session = this.#session;
    if (!this.#spec.login) return;
    await session.change((stored) => stored);
    const { doubtful, login } = session.stored;
    if (doubtful && ports.clock.now() - (login?.at ?? 0) <= FRESH_MS) return;
    while (session.stored.number === number && !session.failure && !signal.aborted) await session.renew(number, signal);
  }

  /** As `ask`, but a refusal that a login can mend is not the last word. The caller holds a slot at the gate. */
  async ask(asking: Asking): Promise<Reply> {
    const { host, request } = asking;
    const session = this.#session;
    while (this.#inLine > 0) await this.#line(() => {});
    if (session.failure) return PUT_OFF;
    const { number } = session.stored;
    const reply = await this.#send(asking);
    if (!this.#spec.login) return reply;
    if (isFailure(reply) || !this.#isDoubted(request, reply)) {
      if (isWitness(request, reply))
        this.#candidates.set(host.name, [request.url, ...(this.#candidates.get(host.name) ?? [])].slice(0, CANDIDATES));
      return reply;
    }
    reply.release?.();
    const [refusal, nth] = [{ ...reply, release: undefined }, ++this.#refusals];
    this.#inLine++;
    return this.#line(() => this.#again(asking, refusal, number, nth).finally(() => this.#inLine--));
  }

  #send({ visitor, host, request }: Asking): Promise<Reply> {
    return ask(visitor, host, { ...request, headers: { ...request.headers } });
  }

  async #again(asking: Asking, first: Answer, refusedBy: number, nth: number): Promise<Reply> {
    const { host, request } = asking;
    const session = this.#session;
    let [refusal, number] = [first, refusedBy];
    for (let asks = 1; asks < MAX_ASKS; asks++) {
      // Another worker may have logged in already.
      if (session.stored.number === number && nth > this.#cleared) await session.change((stored) => stored);
      if (session.stored.number === number) {
        const isOwn = asks > 1 && session.stored.login?.by === session.worker;
        // If it has got another refused page, it did work, and may have run out since.
        if (isOwn && this.#redeemed !== number) return this.#doubt(host).then(() => refusal);
        if (!isOwn && !(await this.#hasRunOut(asking, refusal, asks > 1 ? ++this.#refusals : nth)))
          return request.signal.aborted ? PUT_OFF : refusal;
        while (session.stored.number === number && !session.failure && !request.signal.aborted)
          await session.renew(number, request.signal);
      }
      if (session.failure || request.signal.aborted) return PUT_OFF;
      number = session.stored.number;
      const reply = await this.#send(asking);
      if (isFailure(reply) || !this.#isDoubted(request, reply)) return this.#redeem(asking, reply, number);
      reply.release?.();
      refusal = { ...reply, release: undefined };
    }
    return refusal;
  }

  async #doubt(host: Host): Promise<void> {
    // If a witness called for this login, it was wrong.
    await this.#session.change((stored) => ({
      ...stored,
      doubtful: true,
      witnesses: stored.witnesses?.filter(([name]) => name !== host.name),
    }));
  }

  #redeem({ host, request }: Asking, reply: Reply, number: number): Reply {
    if (!isFailure(reply)) this.#redeemed = number;
    if (isWitness(request, reply)) this.#candidates.set(host.name, [request.url]);
    return reply;
  }

  async #hasRunOut(asking: Asking, refusal: Answer, nth: number): Promise<boolean> {
    const { doubtful, login } = this.#session.stored;
    const isPlain = this.isRefusal(asking.request.url, refusal);
    if (!doubtful && isPlain) return true;
    if (nth <= this.#cleared) return false;
    const witness = await this.#witnessFor(asking);
    if (!witness) return (isPlain || !doubtful) && asking.visitor.ports.clock.now() - (login?.at ?? 0) > FRESH_MS;
    const before = this.#refusals;
    const refused = await this.#refuses(asking, witness, true);
    if (!refused) this.#cleared = before;
    return refused;
  }

  /** A page that the session got is a witness if it is refused without one. */
  async #witnessFor(asking: Asking): Promise<string | undefined> {
    const { host } = asking;
    const known = this.#session.stored.witnesses?.find(([name]) => name === host.name)?.[1];
    if (known) return known;
    const candidates = this.#candidates.get(host.name) ?? (await seedAt(asking));
    this.#candidates.set(host.name, []);
    for (const url of candidates) {
      if (!(await this.#refuses(asking, url, false))) continue;
      await this.#session.change((stored) => ({
        ...stored,
        witnesses: [...(stored.witnesses ?? []).slice(1 - MAX_WITNESSES), [host.name, url]],
      }));
      return url;
    }
    return undefined;
  }

  /** Leaves no record, and reads the body only where that can show a refusal. */
  async #refuses({ visitor, host, request: { signal } }: Asking, url: string, asMember: boolean): Promise<boolean> {
    const { form, hidesLogin } = this.#session.stored;
    const read = form || hidesLogin ? "whole" : "none";
    const request: FetchRequest = { ...(await visitor.requester())({ url }), read, signal };
    if (asMember) this.#session.tokens.addTo(request);
    const reply = asMember
      ? await ask(visitor, host, request)
      : ((await hookRequest(visitor, request)) ?? (await visitor.fetcher(request)));
    if (!isFailure(reply)) reply.release?.();
    return this.#isDoubted(request, reply);
  }
}

/** Only a GET can be asked for again with no harm. */
const isWitness = ({ method }: FetchRequest, reply: Reply): boolean =>
  method === "GET" && !isFailure(reply) && (isOk(reply) || reply.status === 304);

/** The candidate of a worker that has got no page of this host yet. */
async function seedAt({ visitor, host, request }: Asking): Promise<string[]> {
  const origin = originOf(request.url);
  const seed = visitor.spec.seeds.find((one) => typeof one === "string" && originOf(one) === origin);
  if (typeof seed !== "string" || seed === request.url) return [];
  const known = host.state.robots[origin];
  const isAllowed =
    !visitor.spec.robots || (known && "rules" in known && robotsAllow(await visitor.robots(known.rules), seed));
  return isAllowed ? [seed] : [];
}
