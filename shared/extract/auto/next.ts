// The link to a list's next page. Each address gathers the signs of all the links to it, and needs enough of them.
import { type Element, isTag } from "domhandler";
import { isHtml } from "../../web/charset.ts";
import type { Answer } from "../fields/answer.ts";
import type { Markup } from "../fields/css.ts";
import { nextLink } from "../fields/headers.ts";
import { isThing } from "../fields/things.ts";
import {
  ARROW,
  SAYS_MORE,
  SAYS_NEXT,
  SAYS_OLDER,
  SAYS_OTHER,
  SAYS_PERIOD,
  STARTS_NEXT_PAGE,
  wordsOf,
} from "./next-words.ts";
import { pageNumber, pagerReader, stepBetween } from "./page-numbers.ts";

const SIGNS = {
  /** Its text, title or image says so. */
  word: 4,
  /** Its number follows that of the page that is shown. */
  number: 4,
  rel: 4,
  /** It goes by a title of its own, as a link to the next article does. */
  titled: -1,
  /** Its class or id says so. */
  name: 2,
  arrow: 2,
  more: 1.5,
  second: 1.5,
  inPager: 1,
  /** Of its address. */
  next: 2.5,
  ahead: 1.5,
  back: -3,
  /** It is also the link to the last, the previous or some other page. */
  other: -2.5,
  /** It says "previous" or "last". A blog's previous posts are on its next page, so the address may overrule that. */
  contrary: -2.5,
  /** It leads to the next post, month or slide. */
  elsewhere: -5.5,
};
const ENOUGH = 4;
const MAX_LABEL = 80;

type Sign = keyof typeof SIGNS;

const NEXT_NAME = /next(?!gen)|(?:^|[\s_-])(?:older|forward|weiter|suivant)|(?:arrow|angle|chevron|caret)[_-]right/i;
const PAGER = /pag(?:er|ina|ing|enav|e[_-]?(?:nav|link|num|list|bar))|pages\b/i;
const ELSEWHERE =
  /calendar|date-?(?:picker|nav|next)|carousel|slide(?:r|show)|lightbox|(?:post|article|product|story|thread|topic)[_-]?(?:nav|next)|(?:next|nav)[_-]?(?:post|article|product|story|thread|topic|month|day)(?!s)|storefront-product/i;
/** How WordPress and Shopify mark the page of one post or product, in its `body` or its path. */
const SINGLE =
  /(?:^|\s)(?:single-(?:post|product)|template-(?:product|article))(?:\s|$)|^\/collections\/[^/]+\/products\/./;

const namesOf = ({ attribs }: Element): string => `${attribs.class ?? ""} ${attribs.id ?? ""}`;

function around(link: Element, levels: number): string {
  const { parent } = link;
  const own = `${namesOf(link)} ${link.name === "nav" ? (link.attribs["aria-label"] ?? "") : ""}`;
  return levels && parent && isTag(parent) && parent.name !== "body" ? `${own} ${around(parent, levels - 1)}` : own;
}

/** A pager may keep its link on the last page, and switch it off by a style. */
const isOff = (node: Element["parent"]): boolean =>
  node !== null &&
  isTag(node) &&
  (node.attribs["aria-disabled"] === "true" || /(?:^|[\s_-])disabled(?:\s|$)/.test(node.attribs.class ?? ""));

/** What the parts of one post, and the pages of its comments, have in common. */
const postOf = ({ pathname, searchParams }: URL): string =>
  `${pathname.replace(/(?:\/(?:page\/|comment-page-)?\d{1,3})?\/?$/, "")} ${searchParams.get("p")}`;

function* signsOf(markup: Markup, link: Element, placeInPager: ReturnType<typeof pagerReader>): Generator<Sign> {
  const { rel = "", title, "aria-label": label } = link.attribs;
  const text = markup.textOf(link).replace(/\s+/g, " ");
  if (/(?:^|\s)next(?:\s|$)/i.test(rel)) {
    yield "rel";
    if ((text || title || "").split(" ").length > 2) yield "titled";
  }
  if (link.name === "link") return;
  if (text.length > MAX_LABEL) return;
  const inner = link.children.some(isTag) ? markup.find(link, "*", 4) : [];
  const labels = [
    text,
    title,
    label,
    ...inner.flatMap(({ attribs }) => [attribs.alt, attribs.title, attribs["aria-label"]]),
  ];
  const said = labels.flatMap((one) => (one ? wordsOf(one.slice(0, MAX_LABEL)) : []));
  const says = (pattern: RegExp): boolean => said.some((one) => pattern.test(one));

  if (pageNumber(text) !== undefined) {
    const place = placeInPager(link);
    if (place) yield place === "next" ? "number" : place;
  } else if (says(SAYS_NEXT) || says(STARTS_NEXT_PAGE) || says(SAYS_OLDER)) yield "word";
  else if (says(SAYS_OTHER)) yield "contrary";
  else if (!said[0] && /last|double/i.test(namesOf(link))) yield "other";
  else {
    if (ARROW.test(text)) yield "arrow";
    if (says(SAYS_MORE)) yield "more";
    const files = inner.map(({ attribs }) => attribs.src?.split("/").at(-1));
    if (NEXT_NAME.test([around(link, 1), ...inner.map(namesOf), ...files].join(" "))) yield "name";
  }
  const context = around(link, 4);
  if (PAGER.test(context)) yield "inPager";
  if (ELSEWHERE.test(context) || says(SAYS_PERIOD)) yield "elsewhere";
}

const siteOf = ({ host }: URL): string => host.replace(/^www\./, "");

/** Undefined on the last page, and on one that is no part of a list. It never leads to another site. */
export function nextPageOf(markup: Markup, url: string): string | undefined {
  const own = new URL(url);
  function targetOf(link: Element): URL | undefined {
    const target = URL.parse(markup.attributeOf(link, "href") ?? "");
    // A route is a page of its own, and any other fragment a place on one.
    if (target && !/^#!?\//.test(target.hash)) target.hash = "";
    return target && target.href !== own.href && /^https?:$/.test(target.protocol) ? target : undefined;
  }
  const placeInPager = pagerReader((link) => targetOf(link) !== undefined);
  const [body] = markup.find(markup.root, "body", 1);
  const isSingle = SINGLE.test(body?.attribs.class ?? "") || SINGLE.test(own.pathname);
  const found = new Map<string, Set<Sign>>();
  for (const link of markup.find(markup.root, markup.xml ? "[rel=next][href]" : "a[href], link[rel][href]")) {
    const signs: Sign[] = markup.xml ? ["word"] : [...signsOf(markup, link, placeInPager)];
    const target = signs.length ? targetOf(link) : undefined;
    if (!target || siteOf(target) !== siteOf(own) || isOff(link) || isOff(link.parent)) continue;
    if (isSingle && postOf(target) !== postOf(own)) continue;
    // WordPress announces a second page of posts even on a front page that lists none. A real one has a link to it.
    if (link.name === "link" && /^\/(?:page\/2\/|\?paged=2)$/.test(target.pathname + target.search)) continue;
    const step = stepBetween(own, target);
    found.set(target.href, new Set([...(found.get(target.href) ?? []), ...signs, ...(step ? [step] : [])]));
  }
  let [best, most]: [string | undefined, number] = [undefined, ENOUGH - 0.1];
  for (const [target, signs] of found) {
    // With two pages, the next is the last too.
    if (signs.has("number") || signs.has("next")) signs.delete("other");
    if (signs.has("next") || (signs.has("ahead") && signs.has("inPager"))) signs.delete("elsewhere");
    if (signs.has("number")) signs.delete("contrary");
    if (signs.has("next") && signs.delete("contrary")) signs.add("more");
    const score = [...signs].reduce((sum, sign) => sum + SIGNS[sign], 0);
    if (score > most) [best, most] = [target, score];
  }
  return best;
}

const NEXT_KEY = /^(?:@odata\.)?next[_-]?(?:page)?[_-]?(?:url|uri|link|href)?$/i;
const PAGING_KEY = /^_?(?:links?|paging|pagination|meta(?:data)?|info|pages?|data|response|result)$/i;

/** As APIs give it: `next`, `links.next`, `_links.next.href`, `next_page_url` and their like. */
function nextInJson(value: unknown, levels = 2): string | undefined {
  if (!isThing(value)) return undefined;
  const entries = Array.isArray(value) ? value.map((link) => [link?.rel, link]) : Object.entries(value);
  for (const [key, inner] of entries) {
    const link = isThing(inner) ? (inner.href ?? inner.url) : inner;
    // A cursor is no address.
    if (NEXT_KEY.test(key) && typeof link === "string" && /^(?:https?:\/\/|\?\w|\/.*[?/])/.test(link)) return link;
    const nested = levels && PAGING_KEY.test(key) ? nextInJson(inner, levels - 1) : undefined;
    if (nested) return nested;
  }
  return undefined;
}

/** The next page of any answer: by its `Link` header, else by its markup or its JSON. */
export async function nextOf(answer: Answer): Promise<string | null> {
  const { document } = answer;
  const isMarkup =
    /[/+]xml\s*(;|$)/i.test(document.contentType ?? "") ||
    (isHtml(document) && !/^\s*[[{]/.test(document.body.toString("latin1", 0, 64)));
  const written =
    nextLink(document) ??
    (isMarkup ? nextPageOf(await answer.markup(), document.url) : nextInJson((await answer.source("json")).root.value));
  const target = written === undefined ? null : URL.parse(written, document.url);
  return target && siteOf(target) === siteOf(new URL(document.url)) ? target.href : null;
}
