// Whether a login has worked. Sites answer a wrong password in any way at all, so it takes a sign that a session began.

import type { WebStorage } from "../../browser/types.ts";
import { namesLogin } from "../../crawl/actions/login.ts";
import { isOk } from "../../crawl/fetch/record.ts";
import { isJsonPath } from "../../spec/fields.ts";
import type { Login } from "../../spec/types.ts";
import { isHtml } from "../../web/charset.ts";
import type { Document } from "../../web/types.ts";
import { LoginError, LoginTry, type Page, withoutQuery } from "./attempt.ts";
import { formsOf, formWith } from "./form.ts";
import { siteOf } from "./jars.ts";
import { greets, type Shown, shownBy } from "./shown.ts";

const MAX_SEEDS = 3;
/** Sites set these for guests too, and most of all after a wrong password. */
const NO_SESSION =
  /flash|messages?\b|notice|error|fail|attempt|tries|[cx]srf|forgery|consent|lang|locale|^_(?:g[aic]|fbp|pk_|hj|_cf|_utm)|^awsalb/i;
const ERROR_URL = /error|fail|invalid|denied|wrong|incorrect|locked/i;

/** What a login ended with. */
export interface Ending {
  page: Page;
  formIsBack: boolean;
  /** The answer to the request that held the values, where a script sent them. */
  answer?: Document;
  /** `heldBy` just before the values were sent, and now. */
  before: Map<string, string>;
  after: Map<string, string>;
}

/** The cookies and the web storage that could be a session, by name. */
export function heldBy(attempt: LoginTry, stores: WebStorage[string][] = []): Map<string, string> {
  const cookies = attempt.cookies.map(({ name, domain, value }): [string, string] => [`${name} ${domain}`, value]);
  const all = [...cookies, ...stores.flatMap(({ local, session }) => [...local, ...session])];
  return new Map(all.filter(([name, value]) => !NO_SESSION.test(name) && !/^(?:|deleted|null|undefined)$/.test(value)));
}

/** A selector or path that finds only false or null has not matched, as in `{ "ok": false }`. */
export async function succeeds(attempt: LoginTry, page: Document, success: string): Promise<boolean> {
  const found = await attempt.find(page, success);
  return isJsonPath(success) ? found.some((value) => value !== false && value !== null) : found.length > 0;
}

/** An open page may have the form beside its content, so one that is `refused` need not be `closed`. */
type View = Shown & { closed: boolean; refused: boolean; words: string };

/** Clocks and counters differ from one request to the next. */
const wordsIn = ({ text }: Shown): string => text.replace(/\w{0,40}\d\w*/g, "");

const strangerTo = ({ visitor, signal }: LoginTry): LoginTry => new LoginTry(visitor, new Map(), signal);

/** Undefined where the site fails, which is no reason to send the values again. */
async function viewOf(attempt: LoginTry, login: Login, url: string): Promise<View | undefined> {
  const { encoding } = attempt.visitor.spec;
  try {
    const page = await attempt.open({ url, method: "GET" });
    const shown = shownBy(page, encoding);
    const isSentAway = page.url !== url && namesLogin(new URL(page.url));
    const hasForm = login.form !== undefined && formWith(formsOf(page, encoding), login.form) !== undefined;
    const closed = [401, 403].includes(page.status) || isSentAway;
    const refused = closed || hasForm;
    return refused || isOk(page) ? { ...shown, closed, refused, words: wordsIn(shown) } : undefined;
  } catch (error) {
    if (error instanceof LoginError) return undefined;
    throw error;
  }
}

/** Asks for a page with the attempt's cookies and as a stranger, and tells whom the site takes the attempt for. */
async function probe(attempt: LoginTry, login: Login, url: string): Promise<"member" | "guest" | undefined> {
  const asGuest = (): Promise<View | undefined> => viewOf(strangerTo(attempt), login, url);
  const own = await viewOf(attempt, login, url);
  if (!own) return undefined;
  const guest = await asGuest();
  if (!guest) return undefined;
  if (own.refused) return own.offersLogout ? "member" : own.closed ? "guest" : undefined;
  if (guest.refused || (guest.asksToLogIn && !own.asksToLogIn) || (own.offersLogout && !guest.offersLogout))
    return "member";
  // An error that waited for the next page also makes it differ.
  if (own.words === guest.words || own.asksToLogIn || (own.complains && !guest.complains)) return undefined;
  return (await asGuest())?.words === guest.words ? "member" : undefined;
}

/** Whether the page that a login led to is a guest's page with a notice on it: a complaint, or words that do not last. */
async function hasNotice(attempt: LoginTry, login: Login, url: string, shown: Shown): Promise<boolean> {
  const guest = await viewOf(strangerTo(attempt), login, url);
  if (!guest || guest.closed || guest.words === wordsIn(shown)) return false;
  const [own, usual] = [new Set(wordsIn(shown).split(" ")), new Set(guest.words.split(" "))];
  if (![...usual].every((word) => own.has(word))) return false;
  if (shown.complains && !guest.complains) return true;
  const text = [...own].filter((word) => !usual.has(word)).join(" ");
  return !greets({ ...shown, text }) && (await viewOf(attempt, login, url))?.words === guest.words;
}

/** Why the login is taken to have failed, if it is. */
async function doubtOf(attempt: LoginTry, login: Login, ending: Ending): Promise<string | undefined> {
  const { page, before, after } = ending;
  const { encoding, seeds } = attempt.visitor.spec;
  const shown = shownBy(page, encoding);
  const answer = ending.answer ? shownBy(ending.answer, encoding) : shown;
  if (answer.verdict === false) return "its answer says that the site refused its values";

  const isNew = [...after].some(([name, value]) => before.get(name) !== value);
  const { pathname, search } = new URL(page.url);
  const isErrorUrl = ERROR_URL.test(pathname + search);
  // An app's own pages speak of anything, so the answer to its script counts instead.
  const complains = isErrorUrl || answer.complains || (shown.complains && !(ending.answer && isNew));
  // PHP and others give a guest the cookie, and keep it for the member. Then only what the site says can tell.
  const isAdmitted = after.size > 0 && (answer.verdict === true || shown.offersLogout);
  // A guest's page is not rendered here, so it cannot be held against what a browser showed.
  const isPlain = !attempt.visitor.spec.render && isHtml(page) && !/^\s*[[{]|^$/.test(shown.text);
  // A site may start a session only to carry its refusal to the next page.
  const isWarned =
    isPlain && isNew && !isAdmitted && page.redirected && (await hasNotice(attempt, login, page.url, shown));
  if (!complains && !isWarned && (isAdmitted || (isNew && page.redirected && !shown.asksToLogIn))) return undefined;

  // The answer leaves it open, so the site is asked. A seed may be closed to this account, and another one not.
  const isReached = (url: string): boolean => siteOf(url) === siteOf(login.url) || attempt.jars.has(siteOf(url));
  const urls = seeds.flatMap((seed) => (typeof seed === "string" && isReached(seed) ? seed : [])).slice(0, MAX_SEEDS);
  let closed: string | undefined;
  for (const url of urls) {
    const taken = await probe(attempt, login, url);
    if (taken === "member") return undefined;
    if (taken === "guest") closed ??= url;
  }
  if (closed) return `${withoutQuery(closed)} is still closed after it, so the site refused its values`;
  const isElsewhere = page.redirected && !urls.includes(page.url) && !isErrorUrl;
  if (isElsewhere && (await probe(attempt, login, page.url)) === "member") return undefined;
  // A seed is no error page, whatever it speaks of.
  if (complains && !isAdmitted && !urls.includes(page.url))
    return `${withoutQuery(page.url)} says that something was wrong, so the site refused its values`;
  // A page that stays at the form's address, and changes nothing at the seeds, needs more than a new cookie.
  const isSilent = !isPlain || !urls.length || /redirect/i.test(shown.text);
  if (isAdmitted || (isNew && (page.redirected ? !isWarned : isSilent && !shown.asksToLogIn))) return undefined;
  if (after.size > 0 && !page.redirected && !shown.asksToLogIn && greets(shown)) {
    // Some sites greet on every page.
    const guest = await viewOf(strangerTo(attempt), login, login.url);
    if (!guest || !greets(guest)) return undefined;
  }
  const remedy = login.json ? "`token` if its answer holds one, or `success`" : "`success`";
  return `nothing shows that a session began; if its values are right, give it ${remedy}`;
}

/** Throws unless the login has worked. With `token`, finding that is the sign. */
export async function judge(attempt: LoginTry, login: Login, ending: Ending): Promise<void> {
  const { page, formIsBack } = ending;
  const { success, token } = login;
  if (success !== undefined && (await succeeds(attempt, page, success))) return;
  const where = withoutQuery(page.url);
  if (formIsBack) throw new LoginError("the form came back, so the site refused its values");
  if (!isOk(page)) throw new LoginError(`${where} answers ${page.status}`);
  if (success !== undefined) throw new LoginError(`success (${success}) matches nothing at ${where}`);
  const doubt = token === undefined && (await doubtOf(attempt, login, ending));
  if (doubt) throw new LoginError(doubt);
}
