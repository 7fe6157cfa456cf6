// The ways to log in, and how often each is tried.

import { isOk } from "../../../crawl/fetch/record.ts";
import type { Visitor } from "../../../crawl/fetch/visitor.ts";
import { backoffMs } from "../../../crawl/rules/retries.ts";
import { hasScript } from "../../../html/scan/shell.ts";
import { unpackIntegers } from "../../../spec/exact.ts";
import { stringifyJson } from "../../../spec/json.ts";
import type { Login } from "../../../spec/types.ts";
import { charsetOf } from "../../../web/charset.ts";
import { checkDestination, LoginError, LoginTry, type Page, secretsOf, withoutQuery } from "./attempt.ts";
import type { Credentials } from "./credentials.ts";
import { find, judge, succeeds } from "./evidence.ts";
import { type Form, fieldsOf, formsOf, formWith, type LoginForm, markOf, submission } from "./form.ts";
import { inBrowser } from "./in-browser.ts";
import { type Jars, siteOf } from "./jars.ts";
import { referenceAt } from "./marks.ts";
import { framesOf, goOn } from "./onward.ts";
import { shownBy } from "./shown.ts";

/** Of a whole login, with its redirects and further tries. */
const LOGIN_MS = 120_000;
const MAX_TRIES = 4;
/** How many frames are looked into for the form, nested ones included. */
const MAX_FRAMES = 5;

type Outcome = Omit<Credentials, "jars">;

async function byPost(attempt: LoginTry, login: Login): Promise<Outcome> {
  const sent = login.form
    ? { body: new URLSearchParams(login.form).toString(), contentType: "application/x-www-form-urlencoded" }
    : {
        body: stringifyJson(unpackIntegers(login.json)),
        contentType: "application/json",
      };
  const before = attempt.held();
  const page = await attempt.open({ url: login.url, method: "POST", ...sent });
  const verdict = await judge(attempt, login, { page, formIsBack: false, before });
  if (login.token === undefined) return verdict;
  const [found] = await find(attempt.visitor, page, login.token);
  const token = typeof found === "string" || typeof found === "number" ? String(found).replace(/^Bearer /i, "") : "";
  if (!/^[!-~][ -~]*$/.test(token)) throw new LoginError(`token (${login.token}) finds no text in the answer`);
  return { token };
}

function noForm(forms: Form[], names: string[], url: string, rendered: boolean): LoginError {
  const others = forms.map(fieldsOf).filter((fields) => fields.length > 0);
  const shown = others.slice(0, 3).map((fields) => `(${fields.slice(0, 10).join(", ").slice(0, 200)})`);
  const remedy = rendered
    ? "log in with a browser, and give the spec its `cookies`"
    : "if a script builds the form, add `render: auto`";
  if (others.some((fields) => names.every((name) => fields.includes(name))))
    return new LoginError(
      `the form at ${withoutQuery(url)} is one to sign up; if it logs in, name its button in \`form\``,
    );
  const advice = shown.length ? `its forms have ${shown.join(" and ")}` : remedy;
  return new LoginError(`no form at ${withoutQuery(url)} has the fields ${names.join(", ")}; ${advice}`);
}

/** Gives the signs of a guest that are gone afterwards. */
async function send(attempt: LoginTry, login: Login, page: Page, form: LoginForm, scripted: boolean): Promise<Outcome> {
  const values = login.form ?? {};
  const request = submission(form, page.url, values);
  // Sent as it stands, a form that was meant for a script would put the password into the site's logs.
  const isBare = scripted && form.attributes.action === undefined && form.attributes.method === undefined;
  if (!request || (isBare && request.method === "GET"))
    throw new LoginError("its form goes to no http or https URL; if a script sends it, add `render: auto`");
  checkDestination(page.url, request.url, false);
  const { visitor } = attempt;
  const { encoding } = visitor.spec;
  const before = attempt.held();
  const first = await attempt.open(request, page.url);
  const answer = await goOn(attempt, first, (at) => succeeds(visitor, at, login.success), secretsOf(values));
  const formIsBack = formWith(formsOf(answer, encoding), values) !== undefined;
  const interim = answer === first ? undefined : first;
  const verdict = await judge(attempt, login, { page: answer, formIsBack, interim, before });
  const views = answer.redirected ? await referenceAt(visitor, "served", answer) : [];
  const signs = !formIsBack && { form: markOf(form), hidesLogin: !shownBy(answer, encoding).asksToLogIn };
  return { ...verdict, ...signs, views };
}

/** Gives the page at that URL if it has no such form. */
async function byFormAt(
  attempt: LoginTry,
  login: Login,
  url: string,
): Promise<Outcome | { unsent: Page; rendered: boolean }> {
  const { encoding, render } = attempt.visitor.spec;
  const formIn = (page: Page): LoginForm | undefined => formWith(formsOf(page, encoding), login.form ?? {});
  const open = async (): Promise<Page> =>
    goOn(attempt, await attempt.open({ url, method: "GET" }), (page) => formIn(page) !== undefined);
  let page = await open();
  const scripted = hasScript(page.body, charsetOf(page, encoding));
  // A script may build the form, add to it or send it, and which of these it does cannot be told from outside.
  const rendered = scripted && render !== undefined;
  if (rendered) {
    const served = formIn(page);
    const result = await inBrowser(attempt, login, url, served && markOf(served));
    if (!("unsent" in result)) return { ...result, formUrl: page.url };
    // The browser uses no form that is hidden until a click. Its visit may have changed the CSRF token.
    page = served ? await open() : result.unsent;
  }
  // Some sites show their form with a 401 or 403.
  const form = formIn(page);
  return form
    ? { ...(await send(attempt, login, page, form, scripted)), formUrl: page.url }
    : { unsent: page, rendered };
}

async function byForm(attempt: LoginTry, login: Login): Promise<Outcome> {
  const { encoding, cookies } = attempt.visitor.spec;
  const result = await byFormAt(attempt, login, login.url);
  if (!("unsent" in result)) return result;
  const { unsent: page, rendered } = result;
  if (!isOk(page)) throw new LoginError(`${withoutQuery(page.url)} answers ${page.status}`);
  // The spec's cookies may be those of a session that still lasts.
  if (cookies && (await succeeds(attempt.visitor, page, login.success))) return {};
  // Another site's frame may be an advertisement, which must not get the password.
  const isOwn = (url: string): boolean =>
    siteOf(url) === siteOf(page.url) && !attempt.visitor.guard.refusalOf({ url, role: "asset" });
  const framed = framesOf(page, encoding);
  const frames = framed.filter(isOwn);
  for (const [at, url] of frames.entries()) {
    if (at === MAX_FRAMES) break;
    checkDestination(page.url, url, false);
    const inFrame = await byFormAt(attempt, login, url);
    if (!("unsent" in inFrame)) return inFrame;
    frames.push(...framesOf(inFrame.unsent, encoding).filter(isOwn));
  }
  const foreign = framed.find((url) => siteOf(url) !== siteOf(page.url));
  const { message } = noForm(formsOf(page, encoding), Object.keys(login.form ?? {}), page.url, rendered);
  throw new LoginError(
    foreign ? `${message}; if it is in the frame ${withoutQuery(foreign)}, make that the login's url` : message,
  );
}

/** Undefined if the signal aborts. */
export async function logIn(
  visitor: Visitor,
  login: Login,
  given: Jars,
  stop: AbortSignal,
): Promise<Credentials | { failed: string } | undefined> {
  const { clock, random } = visitor.ports;
  const ended = new AbortController();
  const signal = AbortSignal.any([stop, ended.signal]);
  void clock.sleep(LOGIN_MS, signal).then(() => ended.abort());
  try {
    for (let tries = 1; ; tries++) {
      const attempt = new LoginTry(visitor, given, signal);
      try {
        const result = await (login.token === undefined && login.form ? byForm : byPost)(attempt, login);
        return { ...result, storage: attempt.storage, jars: [...attempt.jars] };
      } catch (error) {
        if (stop.aborted) return undefined;
        if (signal.aborted) return { failed: `it did not end within ${LOGIN_MS / 1000} s` };
        if (!(error instanceof LoginError)) throw error;
        if (!error.transient || tries > visitor.spec.retries || tries === MAX_TRIES || error.waitMs > LOGIN_MS)
          return { failed: error.message };
        await clock.sleep(Math.max(error.waitMs, backoffMs(tries, random)), signal);
      }
    }
  } finally {
    ended.abort();
  }
}
