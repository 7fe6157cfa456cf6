// The requests of one try at logging in. They have no record.
// No message repeats a value or a query, since either may be a secret.

import type { WebStorage } from "../../../browser/types.ts";
import type { Jar } from "../../../crawl/fetch/cookies.ts";
import type { Visitor } from "../../../crawl/fetch/visitor.ts";
import { MAX_REDIRECTS } from "../../../crawl/rules/offers.ts";
import { isFailure, isTransient, type Reply, retryAfterMs } from "../../../crawl/rules/retries.ts";
import { resolveLocation } from "../../../web/location.ts";
import { contentTypeOf, type Document, type FetchRequest, headerOf } from "../../../web/types.ts";
import { hostOf, originOf } from "../../../web/url.ts";
import type { Submission } from "./form.ts";
import { type Jars, siteOf } from "./jars.ts";

const MAX_GAP_MS = 5000;
const REDIRECTS = [301, 302, 303, 307, 308];
/** Sites set these for guests too, and most of all after a wrong password. */
const NO_SESSION =
  /flash|messages?\b|notice|error|fail|attempt|tries|[cx]srf|forgery|consent|lang|locale|^_(?:g[aic]|fbp|pk_|hj|_cf|_utm)|^awsalb/i;

/** `redirected` says that the site sent the login on from the URL that it asked for. */
export type Page = Document & { status: number; redirected: boolean };

export class LoginError extends Error {
  readonly transient: boolean;
  readonly waitMs: number;

  constructor(message: string, transient = false, waitMs = 0) {
    super(message);
    this.transient = transient;
    this.waitMs = waitMs;
  }
}

export const withoutQuery = (url: string): string => url.split(/[?;]/, 1)[0] as string;

/** A script need not send a ticked box or a button as it is written, and a name also goes to other places. */
export function secretsOf(values: Record<string, string>): string[] {
  const passwords = Object.entries(values).flatMap(([name, value]) => (/pass|pwd/i.test(name) ? value : []));
  return passwords.length ? passwords : Object.values(values);
}

/** One try at logging in. It starts from the spec's cookies alone, as an old session may be shown no form. */
export class LoginTry {
  readonly jars: Jars = new Map();
  /** What its pages have left in the browser. */
  storage?: WebStorage;
  readonly visitor: Visitor;
  readonly signal: AbortSignal;
  readonly #given: Jars;

  constructor(visitor: Visitor, given: Jars, signal: AbortSignal) {
    this.visitor = visitor;
    this.#given = given;
    this.signal = signal;
  }

  /** The cookies and the web storage that could be a session, by name. */
  held(stores = Object.values(this.storage ?? {})): Map<string, string> {
    const cookies = [...new Map([...this.#given, ...this.jars]).values()].flat();
    const all = [
      ...cookies.map(({ name, domain, value }): [string, string] => [`${name} ${domain}`, value]),
      ...stores.flatMap(({ local, session }) => [...local, ...session]),
    ];
    return new Map(
      all.filter(([name, value]) => !NO_SESSION.test(name) && !/^(?:|deleted|null|undefined)$/.test(value)),
    );
  }

  jarFor(url: string): Jar {
    const [site, jars, given] = [siteOf(url), this.jars, this.#given];
    return {
      get cookies() {
        return jars.get(site) ?? given.get(site) ?? [];
      },
      set cookies(cookies) {
        jars.set(site, cookies);
      },
    };
  }

  /** Sends it with this attempt's cookies. */
  async ask(request: FetchRequest): Promise<Reply> {
    const { signal = this.signal, url } = request;
    const reply = await this.visitor.send({ ...request, purpose: "login", jar: this.jarFor(url), signal });
    if (!isFailure(reply)) reply.release?.();
    return reply;
  }

  /** Follows redirects to a page that is not an error of the moment. */
  async open(first: Submission, from?: string): Promise<Page> {
    const { spec, ports } = this.visitor;
    let next = first;
    for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
      const { url, method, contentType } = next;
      const requester = await this.visitor.requester();
      const plain = requester({ url });
      const sent = {
        // Sites check these two against forged posts.
        ...(from && {
          referer: originOf(from) === originOf(url) ? (requester.urlSecrets?.hide(from) ?? from) : `${originOf(from)}/`,
        }),
        ...(from && method === "POST" && { origin: originOf(from) }),
        ...plain.headers,
        ...(contentType && { "content-type": contentType }),
        ...(contentType && !from && { accept: "application/json,*/*;q=0.8" }),
      };
      const reply = await this.ask({ ...plain, method, body: next.body, headers: sent });
      await ports.clock.sleep(Math.min(MAX_GAP_MS, ([spec.delay].flat()[0] ?? 0) * 1000), this.signal);
      if (isFailure(reply)) throw new LoginError(`${reply.detail} (asking for ${withoutQuery(url)})`, reply.transient);
      const { status, headers, body } = reply;
      if (isTransient(reply))
        throw new LoginError(`${withoutQuery(url)} answers ${status}`, true, retryAfterMs(reply, ports.clock.now()));
      const location = REDIRECTS.includes(status) && headerOf(headers, "location");
      // An app's own scheme, say, ends the login as well as a page does.
      const target = location && resolveLocation(location, url);
      if (!target) return { url, status, headers, contentType: contentTypeOf(headers), body, redirected: hop > 0 };
      const resends = status > 303 && next.body !== undefined;
      if (resends) checkDestination(url, target, hostOf(url) !== hostOf(target));
      next = resends ? { ...next, url: target } : { url: target, method: "GET" };
    }
    throw new LoginError(`it redirects over ${MAX_REDIRECTS} times in a row`);
  }
}

export function checkDestination(from: string, to: string, elsewhere: boolean): void {
  if (!elsewhere && !(from.startsWith("https:") && to.startsWith("http:"))) return;
  const why = elsewhere ? "another host: if that is right, make it the login's url" : "which is not https";
  throw new LoginError(`its values would go on to ${withoutQuery(to)}, ${why}`);
}
