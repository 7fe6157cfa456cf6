// A crawl's one session, as one worker holds it: its cookies and token, and the login that all workers share.

import { isDeepStrictEqual } from "node:util";
import type { WebStorage } from "../../browser/types.ts";
import type { Jar } from "../../crawl/fetch/cookies.ts";
import { isCredential } from "../../crawl/fetch/hide.ts";
import type { Outgoing } from "../../crawl/fetch/send.ts";
import type { Visitor } from "../../crawl/fetch/visitor.ts";
import { hideInMessage } from "../../crawl/rules/secrets.ts";
import type { Run } from "../../crawl/run.ts";
import { randomId, shortHash } from "../../crawl/stored/keys.ts";
import { noteWait } from "../../crawl/stored/waits.ts";
import { mayHaveCredentials, originsOf } from "../../spec/credentials/hosts.ts";
import type { Login } from "../../spec/types.ts";
import { cookiesFor, ofSites, type StoredCookie } from "../../web/cookies.ts";
import { hostOf } from "../../web/url.ts";
import { inherited } from "./inherit.ts";
import { withoutQuery } from "./login/attempt.ts";
import { type Jars, jarsOf, siteOf, storageOf, withChanges } from "./login/jars.ts";
import { logIn } from "./login/login.ts";
import { StoredTokens } from "./storage.ts";
import { openVault, type StoredSession, type Vault } from "./vault.ts";

/** It is renewed while the login runs, so the others wait no longer than this for a worker that has died. */
const LEASE_MS = 12_000;
const RENEW_MS = 1500;
const POLL_MS = 250;
/** Besides those of the login and the spec. Past it, the site that set its cookies longest ago loses them. */
const MAX_SITES = 200;
/** About as many as there are answers under way. */
const MAX_REPLACED = 32;

/** A `Cookie` header does not say which are `HttpOnly`, so a long value counts too. */
const PASTED_SESSION =
  /(?:sess|sid|token|auth|log|remember|member|user|jwt)[^=;]*=|(?:^|; *)(?![ _]|cf_|[^=]*consent)[^=;]+=[^;]{16}/i;
const CHOICE =
  /^(?![^=]*(?:sess|sid|token|auth|login|user))[^=]*(?:consent|gdpr|notice|optanon|lang|locale|currency|country|region|theme)/i;

type Change = (stored: StoredSession) => StoredSession;

export class Session {
  /** Names this worker in a lease and a login. */
  readonly worker: string;
  readonly tokens = new StoredTokens();
  /** The headers of redirects to the login's address, where that has turned out to be the members' start page. */
  readonly sentHome = new WeakSet<object>();
  /** Whether guests were shown the very same in each page that this worker has compared. Unset before the first. */
  isAlike?: boolean;
  readonly #visitor: Visitor;
  readonly #vault: Vault;
  readonly #origins: Set<string>;
  readonly #sites: Set<string>;
  #given: { hash: string; login?: Login; jars: Jars; storage?: WebStorage; pasted?: string } = {
    hash: "",
    jars: new Map(),
  };
  #stored: StoredSession = { number: 0, given: "", jars: [] };
  #jars: Jars = new Map();
  /** What this worker has done to each jar since it was stored. */
  readonly #unsaved = new Map<string, { before: StoredCookie[]; after: StoredCookie[] }>();
  /** The values that sites have just replaced, which an answer may still repeat. */
  #replaced: StoredCookie[] = [];
  #pass = 0;
  #renewing: Promise<void> | undefined;

  constructor(visitor: Visitor) {
    this.#visitor = visitor;
    this.#vault = openVault(visitor.ports.blobs, visitor.id);
    this.#origins = originsOf(visitor.spec);
    this.#sites = new Set(Array.from(this.#origins, siteOf));
    this.worker = randomId(visitor.ports.random, 10);
  }

  get stored(): Readonly<StoredSession> {
    return this.#stored;
  }

  /** It is that of the spec's `Cookie` header. */
  get isPasted(): boolean {
    return !this.#visitor.spec.login && !this.#visitor.spec.cookies;
  }

  /** Why the login has failed in this pass. */
  get failure(): string | undefined {
    return this.#failureOf(this.#stored);
  }

  /** Before each step: takes in what other workers and a repeated start have changed, and logs in if nobody has. */
  async open(pass: number, signal: AbortSignal, run?: Run): Promise<void> {
    this.#pass = Math.max(this.#pass, pass);
    await this.#vault.update(async (stored) => {
      // Read after the session, so that a worker never puts older settings back.
      const { login, cookies = [], headers } = await this.#visitor.settings();
      const hash = shortHash(JSON.stringify(this.isPasted ? [headers.cookie] : [login, cookies]));
      if (hash !== this.#given.hash) {
        const jars = jarsOf(
          ofSites(
            cookies.filter((one) => "domain" in one),
            this.#origins,
          ),
        );
        this.#given = {
          hash,
          login,
          jars,
          pasted: headers.cookie,
          storage: storageOf(cookies.filter((one) => "origin" in one)),
        };
      }
      if (stored?.given === hash) return stored;
      // Batches have been given up in this pass, and only the next takes them up again.
      const { number = 0, failure, views } = stored ?? {};
      return {
        number: number + 1,
        given: hash,
        jars: [],
        storage: this.#given.storage,
        failure,
        views,
        unconfirmed: true,
        ...(run && !stored && !login && (await inherited(run, this.#given))),
      };
    }, this.#adopt);
    while (this.#given.login && !this.#stored.login && !this.failure && !signal.aborted)
      await this.renew(this.#stored.number, signal);
  }

  /** Logs in, unless the session has moved on from that number. All who call it meanwhile share one login. */
  async renew(number: number, signal: AbortSignal): Promise<void> {
    // The shared login may have been aborted by another caller's signal.
    while (this.#given.login && this.#stored.number === number && !this.failure && !signal.aborted) {
      this.#renewing ??= this.#renew(number, signal).finally(() => {
        this.#renewing = undefined;
      });
      await this.#renewing;
    }
  }

  /** The session of that number has run out. With no login to renew it, no more pages are asked for. */
  async runOut(number: number, url: string, signal: AbortSignal): Promise<void> {
    if (this.#given.login) return this.renew(number, signal);
    const detail = `the session of the cookies has run out: ${withoutQuery(url)} is now shown as to a guest`;
    await this.change((stored) =>
      stored.number === number ? { ...stored, failure: { pass: this.#pass, detail } } : stored,
    );
  }

  /** Keeps the tokens that a page has renewed, for the next page. Tells whether there were any. */
  async carry(number: number, before: WebStorage, after: WebStorage): Promise<boolean> {
    const renew = this.tokens.renewalOf(before, after);
    if (!renew) return false;
    await this.change((stored) => (stored.number === number ? { ...stored, storage: renew(stored.storage) } : stored));
    return true;
  }

  /** The cookies of this URL's site. An answer to a request from before the last login changes nothing. */
  jarFor(url: string): Jar {
    const [site, { number }] = [siteOf(url), this.#stored];
    const read = (): StoredCookie[] => this.#cookiesOf(site);
    const write = (after: StoredCookie[]): void => {
      if (number !== this.#stored.number || after === read()) return;
      const replaced = read().filter((old) => isCredential(old) && !after.some(({ value }) => value === old.value));
      this.#replaced = [...this.#replaced, ...replaced].slice(-MAX_REPLACED);
      this.#unsaved.set(site, { before: this.#unsaved.get(site)?.before ?? read(), after });
    };
    return {
      isUsers: this.#sites.has(site) || this.#stored.login?.sites.includes(site),
      get cookies() {
        return read();
      },
      set cookies(cookies) {
        write(cookies);
      },
    };
  }

  /** A copy with the session's cookies and tokens. The token goes where a spec's own `Authorization` does. */
  signed(given: Outgoing): Outgoing {
    const request = { ...given, headers: { ...given.headers }, jar: this.jarFor(given.url) };
    const { token, storage } = this.#stored;
    if (token && mayHaveCredentials(this.#origins, request.url)) request.headers.authorization = `Bearer ${token}`;
    if (storage) this.tokens.renewIn(request);
    return request;
  }

  /** Whether a 401 from this URL can be about the session. */
  reaches(url: string): boolean {
    return mayHaveCredentials(this.#origins, url) || (this.#stored.login?.sites.includes(siteOf(url)) ?? false);
  }

  /** Cookies may also be given only for a language, or for a consent. */
  mayBeMembers(url: string): boolean {
    const cookies = this.#given.jars.get(siteOf(url)) ?? [];
    const pasted = this.reaches(url) && PASTED_SESSION.test(this.#given.pasted ?? "");
    return pasted || this.secrets.some(Boolean) || cookies.some(isCredential);
  }

  /** A `Cookie` header with those of the given cookies that hold a choice, such as a language, and no session. */
  choicesAt(url: string): string {
    const given = cookiesFor(this.#given.jars.get(siteOf(url)) ?? [], url, this.#visitor.ports.clock.now());
    const pasted = mayHaveCredentials(this.#origins, url) ? (this.#given.pasted?.split(/; */) ?? []) : [];
    const pairs = [...pasted, ...given.map(({ name, value }) => `${name}=${value}`)];
    return pairs.filter((pair) => CHOICE.test(pair)).join("; ");
  }

  /** Its tokens. */
  get secrets(): string[] {
    return [this.#stored.token ?? "", ...this.tokens.secrets];
  }

  /** The cookies that an answer from these URLs may repeat: those of their sites, and of the login's. */
  cookiesAround(...urls: string[]): StoredCookie[] {
    const sites = new Set([...urls.map(siteOf), ...(this.#stored.login?.sites ?? [])]);
    return [...sites].flatMap((site) => this.#cookiesOf(site)).concat(this.#replaced);
  }

  /** Stores the cookies that have changed. */
  async save(): Promise<void> {
    if (!this.#unsaved.size) return;
    const { number } = this.#stored;
    let saved: [string, { before: StoredCookie[]; after: StoredCookie[] }][] = [];
    await this.#vault.update(
      (stored = this.#stored) => {
        saved = stored.number === number ? [...this.#unsaved] : [];
        if (!saved.length) return stored;
        const jars: Jars = new Map(stored.jars);
        for (const [site, { before, after }] of saved) {
          const merged = withChanges(this.#storedJar(jars, site), before, after);
          jars.delete(site);
          jars.set(site, merged);
        }
        const own = new Set([...(stored.login?.sites ?? []), ...this.#sites]);
        const others = [...jars.keys()].filter((site) => !own.has(site) && !this.#given.jars.has(site));
        for (const site of others.slice(0, -MAX_SITES)) jars.delete(site);
        return { ...stored, jars: [...jars] };
      },
      (stored) => {
        for (const [site, { after }] of saved) {
          const latest = this.#unsaved.get(site)?.after ?? after;
          if (latest === after) this.#unsaved.delete(site);
          else this.#unsaved.set(site, { before: after, after: latest });
        }
        this.#adopt(stored);
      },
    );
  }

  change(change: Change): Promise<void> {
    return this.#vault.update((stored) => change(stored ?? this.#stored), this.#adopt);
  }

  readonly #adopt = (stored: StoredSession): void => {
    if (stored.number !== this.#stored.number) this.#unsaved.clear();
    if (!isDeepStrictEqual(stored.storage, this.#stored.storage)) this.tokens.adopt(stored.storage);
    this.#stored = stored;
    this.#jars = new Map(stored.jars);
  };

  #cookiesOf(site: string): StoredCookie[] {
    return this.#unsaved.get(site)?.after ?? this.#storedJar(this.#jars, site);
  }

  #storedJar(jars: Jars, site: string): StoredCookie[] {
    return jars.get(site) ?? this.#given.jars.get(site) ?? [];
  }

  #failureOf({ failure }: StoredSession): string | undefined {
    return failure && failure.pass >= this.#pass ? failure.detail : undefined;
  }

  /** Waits until the session has moved on, or it is this worker's turn to log in. */
  async #takeTurn(number: number, signal: AbortSignal): Promise<boolean> {
    const { clock } = this.#visitor.ports;
    const isSettled = (stored: StoredSession): boolean =>
      stored.number !== number || this.#failureOf(stored) !== undefined;
    while (!signal.aborted) {
      await this.change((stored) => {
        const isTaken = stored.lease && stored.lease.until > clock.now() && stored.lease.by !== this.worker;
        if (!this.#vault.shared || isSettled(stored) || isTaken) return stored;
        return { ...stored, lease: { by: this.worker, until: clock.now() + LEASE_MS } };
      });
      if (isSettled(this.#stored)) return false;
      if (!this.#vault.shared || this.#stored.lease?.by === this.worker) return true;
      await clock.sleep(POLL_MS, signal);
    }
    return false;
  }

  /** While this worker logs in, holds on to its turn, and has the status say why the crawl waits. */
  async #keepTurn(host: string, ended: AbortSignal): Promise<void> {
    const { ports, store } = this.#visitor;
    for (;;) {
      await ports.clock.sleep(RENEW_MS, ended);
      if (ended.aborted) return;
      const now = ports.clock.now();
      await this.change((stored) =>
        stored.lease?.by === this.worker ? { ...stored, lease: { by: this.worker, until: now + LEASE_MS } } : stored,
      );
      await noteWait(store, { host, reason: "login", expiresAt: now + 2 * RENEW_MS });
    }
  }

  async #renew(number: number, signal: AbortSignal): Promise<void> {
    const { login, jars, storage } = this.#given;
    if (!login || !(await this.#takeTurn(number, signal))) return;
    const { secrets, urlSecrets } = await this.#visitor.requester();
    const ended = new AbortController();
    const [outcome] = await Promise.all([
      logIn(this.#visitor, { ...login, url: urlSecrets?.fill(login.url) ?? login.url }, jars, signal).finally(() =>
        ended.abort(),
      ),
      this.#keepTurn(hostOf(login.url), ended.signal),
    ]);
    await this.change((stored) => {
      if (stored.number !== number) return stored;
      const { lease, failure, given, doubtful, witnesses, views = [], ...old } = stored;
      const kept = { given, doubtful, witnesses, views };
      if (!outcome) return lease?.by === this.worker ? { ...stored, lease: undefined } : stored;
      if ("failed" in outcome) {
        const cookies = this.cookiesAround(login.url).map(({ value }) => value);
        const cause = hideInMessage(
          [...secrets, ...this.secrets, ...cookies],
          urlSecrets?.hide(outcome.failed) ?? outcome.failed,
        );
        const detail = `the login at ${withoutQuery(login.url)} failed: ${cause}`;
        return { ...kept, number, jars: [], failure: { pass: this.#pass, detail } };
      }
      const sites = [...new Set([siteOf(login.url), ...outcome.jars.map(([site]) => site)])];
      const others = old.jars.filter(([site]) => !sites.includes(site) && !old.login?.sites.includes(site));
      const at = this.#visitor.ports.clock.now();
      return {
        ...outcome,
        ...kept,
        storage: storage ? { ...storage, ...outcome.storage } : outcome.storage,
        views: [...views, ...(outcome.views ?? []).filter(({ key }) => !views.some((view) => view.key === key))],
        number: number + 1,
        jars: [...others, ...outcome.jars],
        login: { at, by: this.worker, sites },
      };
    });
  }
}
