// The ways in which an attribute names a URL.
import { percentEncodeAfterEncoding } from "@exodus/bytes/whatwg.js";

/** Where lazy-loading scripts keep an image's real address. */
const LAZY = [
  "data-src",
  "data-original",
  "data-original-src",
  "data-lazy",
  "data-lazy-src",
  "data-lazyload",
  "data-actualsrc",
  "data-echo",
];
export const IMAGE_ATTRIBUTES = ["src", ...LAZY];
export const SRCSET_ATTRIBUTES = ["srcset", "data-srcset", "data-lazy-srcset", "data-original-set"];

/** An address that a script has yet to complete, such as `lamp_{width}x.png`. Nothing is there as it stands. */
export const isTemplate = (url: string): boolean => /\{[^{}]*\}|%7B[\w.]+%7D|<%|__[A-Z]+__/.test(url);

const REFRESH =
  /^[\t\n\f\r ]*[\d.]+(?=[\t\n\f\r ;,])[\t\n\f\r ]*[;,]?[\t\n\f\r ]*(?:url[\t\n\f\r ]*=[\t\n\f\r ]*)?(["']?)/i;
const SENDS_UTF8 = new Set(["utf-8", "utf-16le", "utf-16be", "replacement"]);

/** The URL in the `content` of a meta refresh: empty if it reloads the page, undefined if a browser would ignore it. */
export function refreshTarget(content: string): string | undefined {
  const [prefix, quote] = REFRESH.exec(`${content} `) ?? [];
  if (prefix === undefined) return undefined;
  const target = content.slice(prefix.length);
  return quote ? target.split(quote, 1)[0] : target;
}

/** A later refresh lets its page be read first, and so does not say that the site has moved. */
const MAX_MOVING_SECONDS = 5;

/** Whether the `content` of a refresh has it come so soon that it stands for a redirect. */
export const isPrompt = (content: string): boolean => (Number.parseInt(content, 10) || 0) <= MAX_MOVING_SECONDS;

/** A URL in a `srcset` may hold commas. Only those at its end, or after its descriptors, divide the list. */
export function* srcsetUrls(srcset: string): Generator<string> {
  const candidate = /[^\t\n\f\r ,][^\t\n\f\r ]*/g;
  const descriptorEnd = /,|\([^)]*/g;
  for (let match = candidate.exec(srcset); match; match = candidate.exec(srcset)) {
    const [url] = match;
    let end = url.length;
    while (url[end - 1] === ",") end--;
    yield url.slice(0, end);
    if (end < url.length) continue;
    descriptorEnd.lastIndex = candidate.lastIndex;
    let mark = descriptorEnd.exec(srcset);
    while (mark && mark[0] !== ",") mark = descriptorEnd.exec(srcset);
    if (!mark) return;
    candidate.lastIndex = descriptorEnd.lastIndex;
  }
}

/** Escapes the query of an `href` in its page's charset, as browsers do. The path is always UTF-8. */
export function withEncodedQuery(href: string, charset: string): string {
  if (SENDS_UTF8.has(charset)) return href;
  const [, path, query = ""] = /^([^?#]*\?)([^#]*)/.exec(href) ?? [];
  if (path === undefined || !/[\u0080-\uffff]/.test(query)) return href;
  let end = query.length;
  if (path.length + end === href.length) while (query.charCodeAt(end - 1) <= 0x20) end--;
  return path + percentEncodeAfterEncoding(charset, query.slice(0, end).replace(/[\t\n\r]/g, ""), ` "#'<>`);
}

/** What a page's relative URLs are resolved against, given the `href` of its first `base`. */
export function baseUrl(pageUrl: string, href: string | undefined, charset: string): string {
  const base = href === undefined ? null : URL.parse(withEncodedQuery(href, charset), pageUrl);
  return base && base.protocol !== "data:" && base.protocol !== "javascript:" ? base.href : pageUrl;
}
