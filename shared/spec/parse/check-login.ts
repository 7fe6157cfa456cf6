// What `login` and `cookies` must mean, beyond their shape. No message repeats a value, since those are secrets.
import { isJsonPath } from "../fields.ts";
import { MAX_REQUEST_BYTES, MAX_STORAGE_CHARACTERS } from "../limits.ts";
import type { Path, Report } from "../problems.ts";
import { namedOrigins } from "../requests.ts";
import type { GivenCookie, GivenStorage, Login, Spec } from "../types.ts";
import { readUrl } from "./addresses.ts";
import { checkQueries } from "./check-fields.ts";
import { isMapping } from "./shape.ts";

type Jar = typeof import("../../web/cookies.ts");

const MAX_COOKIE_BYTES = 4096;
/** A time in seconds this large lies in the year 5138, so it is one in milliseconds. */
const MILLISECONDS_FROM = 1e11;
const NAMES_SHOWN = 5;

export async function checkLogin(login: Login, report: Report): Promise<void> {
  // An app may have its form at a route, such as `#/login`.
  const read = readUrl(login.url, true);
  if ("url" in read) login.url = read.url;
  else report(["login", "url"], `the value ${read.cause}`);
  if ((login.form === undefined) === (login.json === undefined))
    report(["login"], "a login has form or json, one of the two");
  if (Buffer.byteLength(JSON.stringify(login.form ?? login.json ?? "")) > MAX_REQUEST_BYTES) {
    report(["login"], `its values are larger than ${MAX_REQUEST_BYTES / 1024} KB`);
  }
  const { success, token } = login;
  if (success !== undefined) await checkQueries([{ text: success, path: ["login", "success"], each: true }], report);
  if (token === undefined) return;
  if (isJsonPath(token)) await checkQueries([{ text: token, path: ["login", "token"] }], report);
  else report(["login", "token"], "expected a JSONPath such as $.access_token, which finds the token in the answer");
}

/** In seconds. Undefined for a cookie that lasts as long as the browser runs, and NaN for what is no time. */
function expiryOf(written: unknown): number | undefined {
  if (written === undefined || written === null || written === "" || /^session$/i.test(String(written)))
    return undefined;
  // `Date.parse` finds a date in nearly any text that has a digit.
  const date = /\b\d{4}\b/.test(String(written)) ? Date.parse(String(written)) / 1000 : Number.NaN;
  const time = Number.isNaN(Number(written)) ? date : Number(written);
  return time <= 0 ? undefined : Math.floor(time >= MILLISECONDS_FROM ? time / 1000 : time);
}

const isTrue = (value: unknown): boolean => /^true$/i.test(String(value));

/** One cookie as an extension, Playwright, Puppeteer or Selenium saves it; or what is wrong with it. */
function readCookie(given: unknown, sameSiteOf: Jar["sameSiteOf"]): GivenCookie | string {
  if (!isMapping(given)) return "expected a cookie with name, value and domain";
  const missing = ["name", "value"].find((key) => !["string", "number"].includes(typeof given[key]));
  if (missing) return `the cookie has no ${missing}`;
  const written = String(given.domain ?? URL.parse(String(given.url))?.hostname ?? "").trim();
  const host = written && URL.parse(`http://${written.replace(/^https?:\/\//i, "").replace(/^\./, "")}`)?.hostname;
  if (!host) return "the cookie has no domain, such as example.com";
  const expires = isTrue(given.session) ? undefined : expiryOf(given.expirationDate ?? given.expires ?? given.expiry);
  if (Number.isNaN(expires)) return "the cookie's expiry is neither seconds since 1970 nor a date";
  const [name, value] = [String(given.name).trim(), String(given.value).trim()];
  if (/[^\x20-\x7e\x80-\uffff]|;/.test(name + value))
    return "the cookie holds a semicolon, or a control character such as a line break";
  if (Buffer.byteLength(name + value) > MAX_COOKIE_BYTES) return `the cookie is larger than ${MAX_COOKIE_BYTES} bytes`;
  const subdomains = given.hostOnly === undefined ? written.startsWith(".") : !isTrue(given.hostOnly);
  return {
    name,
    value,
    domain: subdomains ? `.${host}` : host,
    path: String(given.path).startsWith("/") ? String(given.path) : "/",
    ...(isTrue(given.secure) && { secure: true }),
    ...(isTrue(given.httpOnly) && { httpOnly: true }),
    ...sameSiteOf(given.sameSite),
    ...(expires !== undefined && { expires }),
  };
}

/** Or what is wrong with it. */
function readStorage(given: Record<string, unknown>): GivenStorage | string {
  const origin = URL.parse(String(given.origin))?.origin ?? "";
  if (!/^https?:/.test(origin)) return "expected an origin such as https://example.com";
  const storage: GivenStorage = { origin };
  for (const area of ["localStorage", "sessionStorage"] as const) {
    const entries = given[area] ?? [];
    const isEntry = (one: unknown): boolean =>
      isMapping(one) && [one.name, one.value].every((text) => typeof text === "string");
    if (!Array.isArray(entries) || !entries.every(isEntry))
      return `expected ${area} to be a list of texts, each with name and value`;
    if (entries.length) storage[area] = entries.map(({ name, value }) => ({ name, value }));
  }
  return storage;
}

const listed = (names: string[]): string => {
  const distinct = [...new Set(names)];
  return distinct.slice(0, NAMES_SHOWN).join(", ") + (distinct.length > NAMES_SHOWN ? " and others" : "");
};

/** Without a cookie for its seeds, a crawl would see the site as a stranger does, and pass for a member's. */
function checkUse(cookies: GivenCookie[], spec: Spec, path: Path, report: Report): void {
  const hosts = namedOrigins(spec).map((origin) => new URL(origin).hostname);
  const reaches = ({ domain }: GivenCookie): boolean =>
    // A seed often redirects to its `www.`.
    hosts.some((host) =>
      [host, `www.${host}`].some((name) => name === domain || (domain.startsWith(".") && `.${name}`.endsWith(domain))),
    );
  const own = cookies.filter(reaches);
  if (!cookies.length) {
    report(path, `there is no cookie, and no web storage for ${listed(hosts)}: log in there, and save them again`);
  } else if (!own.length) {
    const others = listed(cookies.map(({ domain }) => domain));
    report(
      path,
      `there is no cookie for ${listed(hosts)}, only for ${others}: log in there, and save the cookies again`,
    );
  } else if (own.every(({ expires = Infinity }) => expires * 1000 <= Date.now())) {
    const last = new Date(Math.max(...own.map(({ expires = 0 }) => expires)) * 1000).toISOString().slice(0, 16);
    report(path, `the cookies for ${listed(hosts)} have expired, the last at ${last} UTC: log in, and save them again`);
  }
}

/** Gives the cookies and the web storage of the spec's own sites, in one form. `spec` has been checked. */
export async function checkCookies(given: unknown[], spec: Spec, report: Report): Promise<Spec["cookies"]> {
  if (typeof given[0] === "string") {
    report(
      ["cookies"],
      "expected a list of cookies, never a path: only the command line reads a file, with --cookies FILE",
    );
    return [];
  }
  const { ofSites, sameSiteOf, siteOf } = await import("../../web/cookies.ts");
  const read = given.flatMap((one, index) => {
    const entry =
      isMapping(one) && "origin" in one && !("name" in one) ? readStorage(one) : readCookie(one, sameSiteOf);
    if (typeof entry === "string") report(["cookies", index], entry);
    return typeof entry === "string" ? [] : entry;
  });
  const origins = namedOrigins(spec);
  const cookies = read.filter((entry) => "domain" in entry);
  const stores = read
    .filter((entry) => "origin" in entry)
    .filter((one) => (one.localStorage ?? one.sessionStorage) && origins.map(siteOf).includes(siteOf(one.origin)));
  const own = ofSites(cookies, origins);
  if (JSON.stringify(stores).length > MAX_STORAGE_CHARACTERS)
    report(["cookies"], `its web storage has over ${MAX_STORAGE_CHARACTERS} characters`);
  else if (stores.length && spec.render) return [...own, ...stores];
  else if (stores.length && !own.length && !spec.login)
    report(["cookies"], "its session is in web storage, which only a browser reads: add --render");
  else if (read.length === given.length && !spec.login) checkUse(cookies, spec, ["cookies"], report);
  return own;
}
