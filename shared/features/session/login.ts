// The ways to log in, and how often each is tried.

import { isOk } from "../../crawl/fetch/record.ts";
import type { Visitor } from "../../crawl/fetch/visitor.ts";
import { backoffMs } from "../../crawl/rules/retries.ts";
import { hasScript } from "../../html/scan/shell.ts";
import { unpackIntegers } from "../../spec/exact.ts";
import { stringifyJson } from "../../spec/json.ts";
import type { Login } from "../../spec/types.ts";
import { charsetOf } from "../../web/charset.ts";
import { checkDestination, LoginError, LoginTry, type Page, withoutQuery } from "./attempt.ts";
import { heldBy, judge, succeeds } from "./evidence.ts";
import { type Form, fieldsOf, formsOf, formWith, type LoginForm, markOf, submission } from "./form.ts";
import { inBrowser } from "./in-browser.ts";
import type { Jars } from "./jars.ts";
import { shownBy } from "./shown.ts";
import type { Credentials } from "./vault.ts";

/** Of a whole login, with its redirects and further tries. */
export const LOGIN_MS = 120_000;
const MAX_TRIES = 4;

async function byPost(attempt: LoginTry, login: Login): Promise<Omit<Credentials, "jars">> {
  const sent = login.form
    ? { body: new URLSearchParams(login.form).toString(), contentType: "application/x-www-form-urlencoded" }
    : {
        body: stringifyJson(unpackIntegers(login.json)),
        contentType: "application/json",
      };
  const before = heldBy(attempt);
  const page = await attempt.open({ url: login.url, method: "POST", ...sent });
  await judge(attempt, login, { page, formIsBack: false, before, after: heldBy(attempt) });
  if (login.token === undefined) return {};
  const [found] = await attempt.find(page, login.token);
  const token = typeof found === "string" || typeof found === "number" ? String(found).replace(/^Bearer /i, "") : "";
  if (!/^[!-~][ -~]*$/.test(token)) throw new LoginError(`token (${login.token}) finds no text in the answer`);
  return { token };
}

function noForm(forms: Form[], names: string[], url: string, rendered: boolean): LoginError {
  const others = forms.map(fieldsOf).filter((fields) => fields.length > 0);
  const shown = others.slice(0, 3).map((fields) => `(${fields.slice(0, 10).join(", ").slice(0, 200)})`);
  const remedy = rendered
    ? "log in with a browser, and pass --cookies"
    : "if a script builds the form, add --render auto";
  if (others.some((fields) => names.every((name) => fields.includes(name))))
    return new LoginError(
      `the form at ${withoutQuery(url)} is one to sign up; if it logs in, name its button in \`form\``,
    );
  const advice = shown.length ? `its forms have ${shown.join(" and ")}` : remedy;
  return new LoginError(`no form at ${withoutQuery(url)} has the fields ${names.join(", ")}; ${advice}`);
}

/** Gives the signs of a guest that are gone afterwards. */
async function send(
  attempt: LoginTry,
  login: Login,
  page: Page,
  form: LoginForm,
  scripted: boolean,
): Promise<Pick<Credentials, "form" | "hidesLogin">> {
  const values = login.form ?? {};
  const request = submission(form, page.url, values);
  // Sent as it stands, a form that was meant for a script would put the password into the site's logs.
  const isBare = scripted && form.attributes.action === undefined && form.attributes.method === undefined;
  if (!request || (isBare && request.method === "GET"))
    throw new LoginError("its form goes to no http or https URL; if a script sends it, add --render auto");
  checkDestination(page.url, request.url, false);
  const before = heldBy(attempt);
  const answer = await attempt.open(request, page.url);
  const { encoding } = attempt.visitor.spec;
  const formIsBack = formWith(formsOf(answer, encoding), values) !== undefined;
  await judge(attempt, login, { page: answer, formIsBack, before, after: heldBy(attempt) });
  return formIsBack ? {} : { form: markOf(form), hidesLogin: !shownBy(answer, encoding).asksToLogIn };
}

async function byForm(attempt: LoginTry, login: Login): Promise<Omit<Credentials, "jars">> {
  const { encoding, render, cookies } = attempt.visitor.spec;
  const values = login.form ?? {};
  const open = (): Promise<Page> => attempt.open({ url: login.url, method: "GET" });
  let page = await open();
  const scripted = hasScript(page.body, charsetOf(page, encoding));
  // A script may build the form, add to it or send it, and which of these it does cannot be told from outside.
  const rendered = scripted && render !== undefined;
  if (rendered) {
    const served = formWith(formsOf(page, encoding), values);
    const result = await inBrowser(attempt, login, served && markOf(served));
    if (!("unsent" in result)) return { ...result, formUrl: page.url };
    // The browser uses no form that is hidden until a click. Its visit may have changed the CSRF token.
    page = served ? await open() : result.unsent;
  }
  const forms = formsOf(page, encoding);
  // Some sites show their form with a 401 or 403.
  const form = formWith(forms, values);
  if (form) return { ...(await send(attempt, login, page, form, scripted)), formUrl: page.url };
  if (!isOk(page)) throw new LoginError(`${withoutQuery(page.url)} answers ${page.status}`);
  // The spec's cookies may be those of a session that still lasts.
  if (cookies && login.success && (await succeeds(attempt, page, login.success))) return {};
  throw noForm(forms, Object.keys(values), page.url, rendered);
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
        return { ...result, jars: [...attempt.jars] };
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
