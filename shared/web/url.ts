import { detached } from "../memoize.ts";
import { textMatcher } from "./glob.ts";

/** A longer URL is never asked for. Common servers refuse one past 8 kB. */
export const MAX_URL_LENGTH = 32_768;

/** The reason, tally and warning of a link that cannot be parsed. */
export const INVALID_URL = "invalid-url";

/** Whether the fragment whose `#` stands at this place is a route of an app, such as `#/cart` or `#!cart`. */
export const isRouteAt = (url: string, hash: number): boolean => url[hash + 1] === "/" || url[hash + 1] === "!";

export const withoutFragment = (url: string): string => (url.includes("#") ? url.slice(0, url.indexOf("#")) : url);

/** The WHATWG form of an http(s) URL, or undefined for anything else. Its fragment goes, unless `routes` keeps it. */
export function canonicalUrl(href: string, base?: string, routes = false): string | undefined {
  const url = URL.parse(href, base)?.href;
  if (!url || !(url.startsWith("http:") || url.startsWith("https:"))) return undefined;
  const hash = url.indexOf("#");
  const bare = hash < 0 || (routes && isRouteAt(url, hash)) ? url : url.slice(0, hash);
  // The standard escapes a caret in a path, and Node 20 does not. A URL must have one key on every Node.
  return bare.includes("^") ? bare.replace(/^[^?#]*/, (path) => path.replaceAll("^", "%5E")) : bare;
}

/** A whole URL or a path, with no fragment. Of its base, it needs at most the root or the folder. */
const NAMES_PATH = /^(?:(?:https?:\/\/|[\w./~%-]+\?)[^#]*|[\w./~%-]+)#?$/;
const FROM_ROOT = /^(?:https?:)?\//;
const MAX_KEPT = { hrefs: 5000, length: 1000 };
/** By an `href`: its URL, and the folder or root that it was resolved against. */
const resolved = new Map<string, { url: string | undefined; start: string }>();

/** `canonicalUrl` for the links of one page. The pages of a site share most of theirs, and those are parsed once. */
export function urlsAgainst(base: string, routes = false): (href: string) => string | undefined {
  const folder = canonicalUrl(".", base) ?? "";
  const root = folder.slice(0, folder.indexOf("/", "https://".length) + 1);
  return (href) => {
    const known = resolved.get(href);
    if (known?.start === folder) return known.url;
    if (known?.start === root && FROM_ROOT.test(href)) return known.url;
    const url = canonicalUrl(href, base, routes);
    if (!folder || folder.length + href.length > MAX_KEPT.length || !NAMES_PATH.test(href)) return url;
    if (resolved.size === MAX_KEPT.hrefs) resolved.clear();
    resolved.set(detached(href), { url, start: FROM_ROOT.test(href) ? root : folder });
    return url;
  };
}

/** Removes the parameters, of the query or after a `;` in the path, whose names match a glob, and keeps every other byte of a canonical URL. */
export function paramDropper(patterns: string[]): (url: string) => string {
  if (patterns.length === 0) return (url) => url;
  // A slash in a name divides nothing.
  const matches = textMatcher(patterns.map((pattern) => pattern.replace(/\*+/g, "**")));
  const dropFromPath = (url: string): string => {
    const start = url.indexOf("/", url.indexOf("//") + 2);
    const kept = (param: string, name: string): string => (matches(name) ? "" : param);
    return url.slice(0, start) + url.slice(start).replace(/^[^?]*/, (path) => path.replace(/;([^;/=]+)=[^;/]*/g, kept));
  };
  const drop = (given: string): string => {
    const url = given.includes(";") ? dropFromPath(given) : given;
    const mark = url.indexOf("?");
    if (mark < 0) return url;
    const params = url.slice(mark + 1).split("&");
    const kept = params.filter((param) => !matches(param.split("=", 1)[0] ?? ""));
    if (kept.length === params.length) return url;
    const query = kept.join("&");
    return url.slice(0, query ? mark + 1 : mark) + query;
  };
  // A route has parameters of its own.
  return (url) => (url.includes("#") ? url.split("#").map(drop).join("#") : drop(url));
}

/** The name and port of a canonical URL or a row key, without the cost of parsing it. */
export function hostOf(url: string): string {
  const start = url.indexOf("//") + 2;
  const end = url.indexOf("/", start);
  const authority = url.slice(start, end < 0 ? undefined : end);
  return authority.slice(authority.lastIndexOf("@") + 1);
}

export const originOf = (url: string): string => url.slice(0, url.indexOf("//") + 2) + hostOf(url);
