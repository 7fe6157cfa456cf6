// A host's cookies. Their library is loaded only once a site sets one.
import type { StoredCookie } from "../../web/cookies.ts";
import type { Answer, FetchRequest } from "../../web/types.ts";
import { hostOf } from "../../web/url.ts";
import { afterBounce } from "../rules/retries.ts";
import { rowKey, shortHash } from "../stored/keys.ts";
import type { FetchEntry } from "../stored/model.ts";
import { type Owner, seal, unseal } from "../stored/seal.ts";
import type { Again, Visit } from "./record.ts";

export interface Jar {
  cookies: StoredCookie[];
  /** It has the user's own session. A cookie with no `SameSite`, as all of a cookies.txt, then counts as `Lax`. */
  isUsers?: boolean;
}

const pairsOf = (header = ""): string[] => header.split(/; */).filter(Boolean);
const nameOf = (pair: string): string => pair.split("=", 1)[0]?.trim() ?? "";
/** Names a cookie with its value, so that a start with a new value sends it again. */
const markOf = (pair: string): string => `${nameOf(pair)}=${shortHash(pair).slice(0, 8)}`;

export async function addCookies(jar: Jar, request: FetchRequest, brought: StoredCookie[], now: number): Promise<void> {
  const { cookieHeader, cookiesFor, mergeCookies, sameSiteAllows } = await import("../../web/cookies.ts");
  if (brought.length) jar.cookies = mergeCookies(jar.cookies, brought);
  const cookies = sameSiteAllows(cookiesFor(jar.cookies, request.url, now), request, jar.isUsers ? "lax" : "none");
  if (!cookies.length) return;
  // One that the site has set since takes the place of the spec's.
  leaveOut(
    request,
    cookies.map(({ name }) => name),
  );
  request.headers.cookie = [request.headers.cookie ?? [], cookieHeader(cookies)].flat().join("; ");
}

export function leaveOut({ headers }: FetchRequest, names: string[]): void {
  const kept = pairsOf(headers.cookie).filter((pair) => !names.includes(nameOf(pair)) && !names.includes(markOf(pair)));
  if (kept.length) headers.cookie = kept.join("; ");
  else delete headers.cookie;
}

/** The marks of the spec's cookies that this answer has taken back. The jar holds what the answer left. */
export function takenBack(given: string, { headers }: Answer, jar: Jar): string[] {
  const set = headers.flatMap(([name, line]) => (name === "set-cookie" ? nameOf(line) : []));
  return pairsOf(given)
    .filter((pair) => set.includes(nameOf(pair)) && !jar.cookies.some(({ name }) => name === nameOf(pair)))
    .map(markOf);
}

export async function keepCookies(jar: Jar, url: string, { headers }: Answer, now: number): Promise<void> {
  const lines = headers.filter(([name]) => name === "set-cookie").map(([, value]) => value);
  if (!lines.length) return;
  const { storeCookies } = await import("../../web/cookies.ts");
  jar.cookies = storeCookies(jar.cookies, lines, url, now);
}

/** Carries a redirect's cookies on to another host, or asks once more if it set one and bounces straight back. */
export async function carryCookies(
  run: Owner,
  jar: Jar,
  entry: FetchEntry,
  visit: Visit,
  now: number,
): Promise<Visit | Again> {
  const redirect = visit.found?.redirect;
  if (!redirect?.sawCookie) return visit;
  const bounced = afterBounce(entry);
  if (bounced && rowKey(redirect.url, redirect.request) === visit.result.key) {
    return { again: { ...entry, ...bounced, cookies: undefined, sealedCookies: undefined } };
  }
  if (hostOf(redirect.url) !== hostOf(entry.url)) {
    const { cookiesFor } = await import("../../web/cookies.ts");
    const cookies = cookiesFor(jar.cookies, redirect.url, now);
    if (cookies.length) redirect.sealedCookies = await seal(run, cookies);
  }
  return visit;
}

/** Those that `carryCookies` gave the entry. */
export const broughtBy = async (run: Owner, entry: FetchEntry): Promise<StoredCookie[] | undefined> =>
  entry.sealedCookies ? unseal(run, entry.sealedCookies) : entry.cookies;
