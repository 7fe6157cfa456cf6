// Logs in, with requests that have no record. No message repeats a value or a query, since either may be a secret.
import { isJsonPath } from "../../../extract/fields.ts";
import { unpackInteger } from "../../../spec/exact.ts";
import { stringifyJson } from "../../../spec/json.ts";
import type { Login } from "../../../spec/types.ts";
import { resolveLocation } from "../../../web/location.ts";
import { contentTypeOf, type Document, headerOf } from "../../../web/types.ts";
import { hostOf, originOf } from "../../../web/url.ts";
import { MAX_REDIRECTS } from "../../rules/offers.ts";
import { backoffMs, isFailure, isTransient, type Reply, retryAfterMs } from "../../rules/retries.ts";
import { addCookies, type Jar, keepCookies } from "../cookies.ts";
import { type Caller, hookRequest } from "../hooks/request.ts";
import { isOk } from "../record.ts";
import { type Form, fieldsOf, formsOf, formWith, type Submission, submission } from "./form.ts";
import { type Jars, siteOf } from "./jars.ts";
import type { Credentials } from "./vault.ts";

/** Of a whole login, with its redirects and further tries. */
export const LOGIN_MS = 120_000;
const MAX_TRIES = 4;
const MAX_GAP_MS = 5000;
const REDIRECTS = [301, 302, 303, 307, 308];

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

/** One try at logging in. It starts from the spec's cookies alone, as an old session may be shown no form. */
export class Attempt {
  readonly jars: Jars = new Map();
  readonly caller: Caller;
  readonly signal: AbortSignal;
  readonly #given: Jars;

  constructor(caller: Caller, given: Jars, signal: AbortSignal) {
    this.caller = caller;
    this.#given = given;
    this.signal = signal;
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

  /** One request, with this attempt's cookies and the `request` hook. */
  async ask({ url, method, body }: Submission, headers: Record<string, string>, signal = this.signal): Promise<Reply> {
    const { caller } = this;
    const { clock } = caller.ports;
    const plain = (await caller.requester())({ url });
    const request = {
      ...plain,
      method,
      body,
      headers: { ...headers, ...plain.headers, ...(headers.accept && { accept: headers.accept }) },
      signal,
    };
    const jar = this.jarFor(url);
    await addCookies(jar, request, [], clock.now());
    const reply = (await hookRequest(caller, request)) ?? (await caller.fetcher(request));
    if (isFailure(reply)) return reply;
    reply.release?.();
    await keepCookies(jar, url, reply, clock.now());
    return reply;
  }

  /** Follows redirects to a page that is not an error of the moment. */
  async open(first: Submission, from?: string): Promise<Document & { status: number }> {
    const { spec, ports } = this.caller;
    let next = first;
    for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
      const { url, method, contentType } = next;
      const reply = await this.ask(next, {
        ...(contentType && { "content-type": contentType }),
        ...(contentType && !from && { accept: "application/json,*/*;q=0.8" }),
        // Sites check these two against forged posts.
        ...(from && { referer: originOf(from) === originOf(url) ? from : `${originOf(from)}/` }),
        ...(from && method === "POST" && { origin: originOf(from) }),
      });
      await ports.clock.sleep(Math.min(MAX_GAP_MS, ([spec.delay].flat()[0] ?? 0) * 1000), this.signal);
      if (isFailure(reply)) throw new LoginError(`${reply.detail} (asking for ${withoutQuery(url)})`, reply.transient);
      const { status, headers, body } = reply;
      if (isTransient(reply))
        throw new LoginError(`${withoutQuery(url)} answers ${status}`, true, retryAfterMs(reply, ports.clock.now()));
      const location = REDIRECTS.includes(status) && headerOf(headers, "location");
      // An app's own scheme, say, ends the login as well as a page does.
      const target = location && resolveLocation(location, url);
      if (!target) return { url, status, contentType: contentTypeOf(headers), body };
      const resends = status > 303 && next.body !== undefined;
      if (resends) checkDestination(url, target, hostOf(url) !== hostOf(target));
      next = resends ? { ...next, url: target } : { url: target, method: "GET" };
    }
    throw new LoginError(`it redirects over ${MAX_REDIRECTS} times in a row`);
  }

  /** The values that a selector or path finds, by the crawl's own rules and within their time. */
  async find(document: Document, query: string): Promise<unknown[]> {
    const { spec, extractor } = this.caller;
    const extract = [{ match: "**", each: query, fields: { value: isJsonPath(query) ? "$" : "@id" } }];
    const { items } = await extractor({ ...spec, seeds: [], extract }, document);
    return items.map((line) => JSON.parse(line).value);
  }
}

function checkDestination(from: string, to: string, elsewhere: boolean): void {
  if (!elsewhere && !(from.startsWith("https:") && to.startsWith("http:"))) return;
  const why = elsewhere ? "another host: if that is right, make it the login's url" : "which is not https";
  throw new LoginError(`its values would go on to ${withoutQuery(to)}, ${why}`);
}

/** A selector or path that finds only false or null has not matched, as in `{ "ok": false }`. */
export async function succeeds(attempt: Attempt, page: Document, success: string): Promise<boolean> {
  const found = await attempt.find(page, success);
  return isJsonPath(success) ? found.some((value) => value !== false && value !== null) : found.length > 0;
}

export async function judge(
  attempt: Attempt,
  { success }: Login,
  page: Document & { status: number },
  formIsBack: boolean,
): Promise<void> {
  if (success === undefined ? isOk(page) && !formIsBack : await succeeds(attempt, page, success)) return;
  const where = withoutQuery(page.url);
  if (formIsBack) throw new LoginError("the form came back, so the site refused its values");
  if (!isOk(page)) throw new LoginError(`${where} answers ${page.status}`);
  throw new LoginError(`success (${success}) matches nothing at ${where}`);
}

async function byPost(attempt: Attempt, login: Login): Promise<Omit<Credentials, "jars">> {
  const sent = login.form
    ? { body: new URLSearchParams(login.form).toString(), contentType: "application/x-www-form-urlencoded" }
    : {
        body: stringifyJson(JSON.parse(JSON.stringify(login.json), (_, value) => unpackInteger(value))),
        contentType: "application/json",
      };
  const page = await attempt.open({ url: login.url, method: "POST", ...sent });
  await judge(attempt, login, page, false);
  if (login.token === undefined) return {};
  const [found] = await attempt.find(page, login.token);
  const token = typeof found === "string" || typeof found === "number" ? String(found).replace(/^Bearer /i, "") : "";
  if (!/^[!-~][ -~]*$/.test(token)) throw new LoginError(`token (${login.token}) finds no text in the answer`);
  return { token };
}

function noForm(forms: Form[], names: string[], url: string): LoginError {
  const others = forms.map(fieldsOf).filter((fields) => fields.length > 0);
  const shown = others.slice(0, 3).map((fields) => `(${fields.slice(0, 10).join(", ").slice(0, 200)})`);
  const advice = shown.length
    ? `its forms have ${shown.join(" and ")}`
    : "if a script builds the form, add --render auto";
  return new LoginError(`no form at ${withoutQuery(url)} has the fields ${names.join(", ")}; ${advice}`);
}

async function byForm(
  attempt: Attempt,
  login: Login,
  values: Record<string, string>,
): Promise<Omit<Credentials, "jars">> {
  const { encoding } = attempt.caller.spec;
  const names = Object.keys(values);
  const page = await attempt.open({ url: login.url, method: "GET" });
  const forms = formsOf(page, encoding);
  // Some sites show their form with a 401 or 403.
  const form = formWith(forms, names);
  if (!form) {
    if (!isOk(page)) throw new LoginError(`${withoutQuery(page.url)} answers ${page.status}`);
    // The spec's cookies may be those of a session that still lasts.
    if (attempt.caller.spec.cookies && login.success && (await succeeds(attempt, page, login.success))) return {};
    throw noForm(forms, names, page.url);
  }
  const request = submission(form, page.url, values);
  if (!request) throw new LoginError("its form goes to no http or https URL; if a script sends it, add --render auto");
  checkDestination(page.url, request.url, false);
  const answer = await attempt.open(request, page.url);
  await judge(attempt, login, answer, formWith(formsOf(answer, encoding), names) !== undefined);
  return { formUrl: page.url };
}

/** Undefined if the signal aborts. */
export async function logIn(
  caller: Caller,
  login: Login,
  given: Jars,
  stop: AbortSignal,
): Promise<Credentials | { failed: string } | undefined> {
  const { clock, random } = caller.ports;
  const ended = new AbortController();
  const signal = AbortSignal.any([stop, ended.signal]);
  void clock.sleep(LOGIN_MS, signal).then(() => ended.abort());
  try {
    for (let tries = 1; ; tries++) {
      const attempt = new Attempt(caller, given, signal);
      try {
        const byHand = login.token === undefined && login.form;
        const result = await (byHand ? byForm(attempt, login, byHand) : byPost(attempt, login));
        return { ...result, jars: [...attempt.jars] };
      } catch (error) {
        if (stop.aborted) return undefined;
        if (signal.aborted) return { failed: `it did not end within ${LOGIN_MS / 1000} s` };
        if (!(error instanceof LoginError)) throw error;
        if (!error.transient || tries > caller.spec.retries || tries === MAX_TRIES || error.waitMs > LOGIN_MS)
          return { failed: error.message };
        await clock.sleep(Math.max(error.waitMs, backoffMs(tries, random)), signal);
      }
    }
  } finally {
    ended.abort();
  }
}
