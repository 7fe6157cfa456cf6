// A session's cookies, in a jar for each site. A cookie never leaves its site, and one site cannot crowd another's out.
import type { WebStorage } from "../../../browser/types.ts";
import type { GivenCookie, GivenStorage } from "../../../spec/types.ts";
import { mergeCookies, type StoredCookie, sameSlot, siteOfName } from "../../../web/cookies.ts";

export { siteOf } from "../../../web/cookies.ts";

export type Jars = Map<string, StoredCookie[]>;

/** A header is bytes, and a browser sends a cookie's text as UTF-8. */
const asBytes = (text: string): string => Buffer.from(text).toString("latin1");

export function jarsOf(given: GivenCookie[]): Jars {
  const jars: Jars = new Map();
  for (const { name, value, domain: written, expires, ...rest } of given) {
    const domain = written.replace(/^\./, "");
    const cookie: StoredCookie = { name: asBytes(name), value: asBytes(value), domain, ...rest };
    if (domain !== written) cookie.subdomains = true;
    if (expires !== undefined) cookie.expires = expires * 1000;
    const site = siteOfName(domain);
    const jar = (jars.get(site) ?? []).filter((other) => !sameSlot(other, cookie));
    jars.set(site, [...jar, cookie]);
  }
  return jars;
}

export function storageOf(given: GivenStorage[]): WebStorage | undefined {
  const pairs = (entries: GivenStorage["localStorage"] = []): [string, string][] =>
    entries.map(({ name, value }) => [name, value]);
  const stores = given.map((one) => [
    one.origin,
    { local: pairs(one.localStorage), session: pairs(one.sessionStorage) },
  ]);
  return stores.length ? Object.fromEntries(stores) : undefined;
}

/** Does to `theirs` what turned `before` into `after`, so that two workers' changes both last. */
export function withChanges(theirs: StoredCookie[], before: StoredCookie[], after: StoredCookie[]): StoredCookie[] {
  const removed = before.filter((old) => !after.some((cookie) => sameSlot(old, cookie)));
  const kept = theirs.filter((cookie) => !removed.some((old) => sameSlot(old, cookie)));
  return mergeCookies(
    kept,
    after.filter((cookie) => !before.includes(cookie)),
  );
}
