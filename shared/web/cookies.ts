// A cookie jar (RFC 6265) as plain JSON that is never changed in place, so that it can be stored and sent.
import { isIP } from "node:net";
import { Cookie, defaultPath, domainMatch, getPublicSuffix, pathMatch } from "tough-cookie";
import { unbracket } from "./address.ts";
import type { FetchRequest } from "./types.ts";

export interface StoredCookie {
  name: string;
  value: string;
  domain: string;
  path: string;
  /** It had a `Domain`, and so also goes to the hosts below that. */
  subdomains?: true;
  secure?: true;
  /** A rendered page's scripts do not see it. */
  httpOnly?: true;
  sameSite?: "strict" | "lax" | "none";
  /** Epoch milliseconds. Without it, the cookie lasts as long as the crawl. */
  expires?: number;
}

/** Of name and value together, as in browsers. */
const MAX_COOKIE_BYTES = 4096;
/** Of a jar's JSON. Past it, the oldest cookies go. */
export const MAX_JAR_BYTES = 30_000;
const MAX_PATH_LENGTH = 1024;
const MAX_AGE_MS = 400 * 86_400_000;
/** A server that renews a cookie with every answer would otherwise have the jar stored again each time. */
const RENEWAL_SHARE = 0.9;

export const isLive = (cookie: StoredCookie, now: number): boolean => (cookie.expires ?? Infinity) > now;
export const sameSlot = (a: StoredCookie, b: StoredCookie): boolean =>
  a.name === b.name && a.domain === b.domain && a.path === b.path && a.subdomains === b.subdomains;
const sameContent = (a: StoredCookie, b: StoredCookie): boolean =>
  a.value === b.value && a.secure === b.secure && a.sameSite === b.sameSite;

/** The registrable domain, such as `example.co.uk`, or else the name itself. */
export const siteOfName = (name: string): string =>
  (!isIP(unbracket(name)) && getPublicSuffix(name, { allowSpecialUseDomain: true, ignoreError: true })) || name;

export const siteOf = (url: string): string => siteOfName(new URL(url).hostname);

/** A browser's file has every site that its user is logged in to. Only those of these origins are the crawl's. */
export function ofSites<Given extends { domain: string }>(cookies: Given[], origins: Iterable<string>): Given[] {
  const sites = new Set(Array.from(origins, siteOf));
  return cookies.filter(({ domain }) => sites.has(siteOfName(domain.replace(/^\./, ""))));
}

/** From an attribute or a file. Extensions write `no_restriction` for `None`. */
export function sameSiteOf(written: unknown): Pick<StoredCookie, "sameSite"> {
  const word = String(written).toLowerCase().replace("no_restriction", "none");
  return word === "strict" || word === "lax" || word === "none" ? { sameSite: word } : {};
}

/** Browsers count loopback as secure, so that a site under development behaves as it will when deployed. */
const isSecure = ({ protocol, hostname }: URL): boolean =>
  protocol === "https:" || /^(127(\.\d+){3}|\[::1\]|(.*\.)?localhost)$/.test(hostname);

/** Where the cookie may go, or undefined if this host may not set it for that domain. */
function reachOf(domain: string | null, host: string): Pick<StoredCookie, "domain" | "subdomains"> | undefined {
  if (!domain) return { domain: host };
  const registrable =
    !isIP(unbracket(host)) && getPublicSuffix(domain, { allowSpecialUseDomain: true, ignoreError: true });
  if (registrable && domainMatch(host, domain, false)) return { domain, subdomains: true };
  return domain === host ? { domain } : undefined;
}

function parseCookie(header: string, url: URL, now: number): StoredCookie | undefined {
  // tough-cookie trims as JavaScript does, which would take the byte A0 off the end of a UTF-8 value.
  const parsed = Cookie.parse(header.replaceAll("\xa0", "\ue000"), { loose: true });
  if (!parsed) return undefined;
  const [name = "", value = ""] = [parsed.key, parsed.value].map((text) => text.replaceAll("\ue000", "\xa0"));
  const path = parsed.path ?? defaultPath(url.pathname);
  const reach = reachOf(parsed.domain, url.hostname);
  const size = name.length + value.length;
  if (!reach || size === 0 || size > MAX_COOKIE_BYTES || path.length > MAX_PATH_LENGTH) return undefined;
  // A character that no header can hold would fail every later request to the host.
  if (/[^\t\x20-\x7e\x80-\xff]/.test(name + value)) return undefined;
  if (parsed.secure ? !isSecure(url) : /^__(secure|host)-/i.test(name)) return undefined;
  if (/^__host-/i.test(name) && (parsed.domain || path !== "/")) return undefined;

  const cookie: StoredCookie = { name, value, ...reach, path, ...sameSiteOf(parsed.sameSite) };
  if (parsed.secure) cookie.secure = true;
  if (parsed.httpOnly) cookie.httpOnly = true;
  const dated = parsed.expires instanceof Date ? parsed.expires.getTime() : undefined;
  const expires = parsed.maxAge === null ? dated : now + Number(parsed.maxAge) * 1000;
  if (expires !== undefined) cookie.expires = Math.max(0, Math.min(expires, now + MAX_AGE_MS));
  return cookie;
}

function put(jar: StoredCookie[], cookie: StoredCookie): StoredCookie[] {
  const at = jar.findIndex((other) => sameSlot(other, cookie));
  const next = at < 0 ? [...jar, cookie] : jar.with(at, cookie);
  let excess = Buffer.byteLength(JSON.stringify(next)) - MAX_JAR_BYTES;
  return next.filter((other) => {
    if (excess <= 0 || other === cookie) return true;
    excess -= Buffer.byteLength(JSON.stringify(other)) + 1;
    return false;
  });
}

function onlyRenews(old: StoredCookie, cookie: StoredCookie, now: number): boolean {
  const [left, renewed] = [(old.expires ?? Infinity) - now, (cookie.expires ?? Infinity) - now];
  return sameContent(old, cookie) && left <= renewed && left >= renewed * RENEWAL_SHARE;
}

/** Takes in an answer's `Set-Cookie` values. Returns the same array if nothing changed. */
export function storeCookies(jar: StoredCookie[], setCookies: string[], url: string, now: number): StoredCookie[] {
  if (setCookies.length === 0) return jar;
  const from = new URL(url);
  let next = jar;
  for (const header of setCookies) {
    const cookie = parseCookie(header, from, now);
    if (!cookie) continue;
    const old = next.find((other) => sameSlot(other, cookie));
    if (old ? onlyRenews(old, cookie, now) : !isLive(cookie, now)) continue;
    next = next.filter((other) => isLive(other === old ? cookie : other, now));
    if (isLive(cookie, now)) next = put(next, cookie);
  }
  return next;
}

/** Adds cookies from another jar, over any of the same name. Returns the same array if nothing changed. */
export function mergeCookies(jar: StoredCookie[], cookies: StoredCookie[]): StoredCookie[] {
  const known = (cookie: StoredCookie): boolean =>
    jar.some((old) => sameSlot(old, cookie) && sameContent(old, cookie) && old.expires === cookie.expires);
  return cookies.filter((cookie) => !known(cookie)).reduce(put, jar);
}

/** The cookies to send to `url`, longest path first and then oldest first. */
export function cookiesFor(jar: StoredCookie[], url: string, now: number): StoredCookie[] {
  if (jar.length === 0) return [];
  const to = new URL(url);
  const reaches = ({ domain, subdomains }: StoredCookie): boolean =>
    to.hostname === domain || (subdomains === true && to.hostname.endsWith(`.${domain}`));
  return jar
    .filter((cookie) => isLive(cookie, now) && reaches(cookie) && pathMatch(to.pathname, cookie.path))
    .filter((cookie) => !cookie.secure || isSecure(to))
    .sort((a, b) => b.path.length - a.path.length);
}

/** Those that may go with a request that a page led to. `unmarked` is the `SameSite` of a cookie that has none. */
export function sameSiteAllows(
  cookies: StoredCookie[],
  { url, initiator, method }: Pick<FetchRequest, "url" | "initiator" | "method">,
  unmarked: "lax" | "none",
): StoredCookie[] {
  if (!initiator) return cookies;
  const follows = initiator.navigates && method === "GET";
  const allowed = cookies.filter(({ sameSite = unmarked }) => sameSite === "none" || (sameSite === "lax" && follows));
  return allowed.length < cookies.length && initiator.page && siteOf(initiator.page) === siteOf(url)
    ? cookies
    : allowed;
}

export const cookieHeader = (cookies: StoredCookie[]): string =>
  cookies.map(({ name, value }) => (name ? `${name}=${value}` : value)).join("; ");
