// Whether a login has worked. Sites answer a wrong password in any way at all, so it takes a sign that a session began.

import { isOk } from "../../../crawl/fetch/record.ts";
import type { Visitor } from "../../../crawl/fetch/visitor.ts";
import { isJsonPath } from "../../../spec/fields.ts";
import type { Login } from "../../../spec/types.ts";
import { isHtml } from "../../../web/charset.ts";
import type { Document } from "../../../web/types.ts";
import { LoginError, type LoginTry, type Page, withoutQuery } from "./attempt.ts";
import type { Credentials } from "./credentials.ts";
import { siteOf } from "./jars.ts";
import { Probes } from "./probes.ts";
import { greetingsIn, greets, shownBy } from "./shown.ts";

const MAX_SEEDS = 3;
const TOKEN = /[\w.+/=-]{8,}/g;
const MAX_TOKENS = 200;
const ERROR_URL = /error|fail|invalid|denied|wrong|incorrect|locked/i;

/** What a login ended with. */
export interface Ending {
  page: Page;
  formIsBack: boolean;
  /** The answer to the request that held the values, where a script sent them. */
  answer?: Document;
  /** The first page after the values, where that moved on by itself. */
  interim?: Document;
  /** What the attempt held just before the values were sent. */
  before: Map<string, string>;
}

type Verdict = Pick<Credentials, "unconfirmed">;

/** The values that a selector or path finds, by the crawl's own rules and within their time. */
export async function find({ spec, extractor }: Visitor, document: Document, query: string): Promise<unknown[]> {
  const extract = [{ match: "**", each: query, fields: { value: isJsonPath(query) ? "$" : "@id" } }];
  const { items } = await extractor({ ...spec, seeds: [], extract }, document);
  return items.map((line) => JSON.parse(line).value);
}

/** A selector or path that finds only false or null has not matched, as in `{ "ok": false }`. */
export async function succeeds(visitor: Visitor, page: Document, success?: string): Promise<boolean> {
  if (success === undefined) return false;
  const found = await find(visitor, page, success);
  return isJsonPath(success) ? found.some((value) => value !== false && value !== null) : found.length > 0;
}

const refused = (sign: string): LoginError => new LoginError(`${sign}, so the site refused its values`);

/** Whether an app has put a word of the answer into web storage, as it does a token. */
function keepsToken(attempt: LoginTry, before: Map<string, string>, answer: string): boolean {
  const held = attempt.held();
  const stored = Object.values(attempt.storage ?? {}).flatMap(({ local, session }) => [...local, ...session]);
  const fresh = stored.filter(([name, value]) => held.has(name) && before.get(name) !== value).join();
  return (answer.match(TOKEN) ?? []).slice(0, MAX_TOKENS).some((word) => /\d/.test(word) && fresh.includes(word));
}

/** For a login with no `success`. */
async function weigh(attempt: LoginTry, login: Login, ending: Ending): Promise<Verdict> {
  const { page, before } = ending;
  const { encoding, seeds } = attempt.visitor.spec;
  const shown = shownBy(page, encoding);
  const first = ending.answer ?? ending.interim;
  const answer = first ? shownBy(first, encoding) : shown;
  if (answer.verdict === false) throw new LoginError("its answer says that the site refused its values");

  const probes = new Probes(attempt, login);
  const after = attempt.held();
  const fresh = [...after.keys()].filter((name) => before.get(name) !== after.get(name));
  const isNew = fresh.length > 0;
  const { pathname, search } = new URL(page.url);
  const isErrorUrl = ERROR_URL.test(pathname + search);
  // An app's own pages speak of anything, so the answer to its script counts instead.
  const complains = isErrorUrl || answer.complains || (shown.complains && !(ending.answer && isNew));
  const isPage = isHtml(page) && !/^\s*[[{]|^$/.test(shown.text);
  // PHP and others give a guest the cookie, and keep it for the member. Then only what the site says can tell.
  // Some templates offer everybody the logout.
  const gainsLogout = async (): Promise<boolean> =>
    shown.offersLogout && !(await probes.asGuest(page.redirected ? page.url : login.url))?.offersLogout;
  const isAdmitted = after.size > 0 && (answer.verdict === true || (await gainsLogout()));
  if (isAdmitted && !complains) return {};
  if (ending.answer && !complains && !shown.asksToLogIn && keepsToken(attempt, before, answer.text)) return {};
  const isLanding = isNew && page.redirected && !isAdmitted;
  // A site may start a session only to carry its refusal to the next page.
  const isWarned = isLanding && isPage && (await probes.hasNotice(page.url, shown));
  if (isLanding && !complains && !isWarned && !shown.asksToLogIn && (await probes.asGuest(page.url))?.refused)
    return {};

  // The answer leaves it open, so the site is asked. A seed may be closed to this account, and another one not.
  const isReached = (url: string): boolean => siteOf(url) === siteOf(login.url) || attempt.jars.has(siteOf(url));
  const urls = seeds.flatMap((seed) => (typeof seed === "string" && isReached(seed) ? seed : [])).slice(0, MAX_SEEDS);
  const taken = [];
  for (const url of urls) {
    taken.push(await probes.takenAt(url));
    if (taken.includes("member")) return {};
  }
  const closed = urls[taken.indexOf("guest")];
  if (closed) throw refused(`${withoutQuery(closed)} is still closed after it`);
  if (page.redirected && !urls.includes(page.url) && !isErrorUrl) taken.push(await probes.takenAt(page.url));
  if (taken.includes("member") || isAdmitted) return {};
  // A seed is no error page, whatever it speaks of.
  if (complains && ((first && answer.complains) || !urls.includes(page.url)))
    throw refused(`${withoutQuery((ending.interim ?? page).url)} says that something was wrong`);
  if (isNew && !isWarned && taken.includes("differs")) return {};

  const said = ending.interim ? answer : shown;
  if (after.size > 0 && (ending.interim || !page.redirected) && !said.asksToLogIn && greets(said)) {
    // Some sites greet on every page, or answer with their start page.
    const guests: string[] = [];
    for (const url of [login.url, ...urls]) guests.push((await probes.asGuest(url))?.text ?? "");
    const names = Object.values(login.form ?? {}).filter((value) => value.length > 2);
    const isNews = (word: string): boolean => !guests.join(" ").toLowerCase().includes(word.toLowerCase());
    const isNamed =
      !greets({ ...said, text: guests[0] ?? "" }) &&
      names.some((name) => isNews(name) && said.text.toLowerCase().includes(name.toLowerCase()));
    if (isNamed || greetingsIn(said).some(isNews)) return {};
  }
  // What a stranger is given too shows nothing, and a page that stays at the form's address needs more than a cookie.
  const isOwn = fresh.some((name) => !probes.common.has(name));
  const isSilent = !isPage || ending.answer !== undefined || !urls.length || /redirect/i.test(shown.text);
  const isPossible = isOwn && !shown.asksToLogIn && (page.redirected ? !isWarned : isSilent);
  if (isPossible) return page.status === 204 ? {} : { unconfirmed: true };
  // Last, since some sites end a session when their login is opened.
  if (login.form && after.size > 0 && !isWarned && (await probes.asGuest(login.url))?.refused)
    if ((await probes.takenAt(login.url)) === "member") return {};
  const remedy = login.json ? "login.token if its answer holds one, or login.success" : "login.success";
  throw new LoginError(`nothing shows that a session began; if its values are right, set ${remedy}`);
}

/** Throws unless the login has worked. With `token`, finding that is the sign. */
export async function judge(attempt: LoginTry, login: Login, ending: Ending): Promise<Verdict> {
  const { page, formIsBack } = ending;
  const { success, token } = login;
  if (await succeeds(attempt.visitor, page, success)) return {};
  const where = withoutQuery(page.url);
  if (formIsBack) throw refused("the form came back");
  if (!isOk(page)) throw new LoginError(`${where} answers ${page.status}`);
  if (success !== undefined) throw new LoginError(`success (${success}) matches nothing at ${where}`);
  return token === undefined ? weigh(attempt, login, ending) : {};
}
