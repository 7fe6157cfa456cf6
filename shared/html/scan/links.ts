import { decodeHTML, decodeHTMLAttribute } from "entities/decode";
import { charsetOf, decodeBytes, isXhtml } from "../../web/charset.ts";
import { forbidsFollowing, hasNofollow, isForUs } from "../../web/nofollow.ts";
import type { ReferrerPolicy } from "../../web/referrer.ts";
import type { Tags } from "../../web/tags.ts";
import type { Document } from "../../web/types.ts";
import { canonicalUrl, isRouteAt } from "../../web/url.ts";
import { allBut, eachElement, type Place } from "../syntax/elements.ts";
import {
  baseUrl,
  IMAGE_ATTRIBUTES,
  isPrompt,
  refreshTarget,
  SRCSET_ATTRIBUTES,
  srcsetUrls,
  withEncodedQuery,
} from "../syntax/references.ts";
import { cleanTitle } from "../syntax/title.ts";
import { type Policies, Referrers } from "./referrers.ts";

/** The most distinct links that are read from one page, and likewise images. */
export const MAX_LINKS = 100_000;
/** The same for their total length, since a long `base` makes short links long. */
export const MAX_LINK_CHARACTERS = 32_000_000;
/** Of the addresses of one kind that cannot be parsed, how many are kept from one page, and how much of each. */
export const MAX_INVALID = 1000;
const INVALID_LENGTH = 500;
/** How much of a `title` is read, which is the rest of the page if it is never closed. */
const TITLE_SOURCE_LENGTH = 16_384;

/**
 * In these a byte below 0x80 need not be ASCII. In every other charset the bytes of markup mean themselves, even after
 * the first byte of a pair, so a page is scanned as latin1 and only what is kept gets decoded.
 */
const DECODE_FIRST = new Set(["utf-16le", "utf-16be", "iso-2022-jp", "replacement"]);
const WANTED = "a area frame iframe img image source title base meta";
const UNWANTED = allBut(WANTED);
const UNWANTED_WITH_VERSIONS = allBut(`${WANTED} link`);
const NEEDS_DECODING = /[&\0\x80-\xff]/;
/** What another program makes of its own scheme is not ours to judge. */
const OTHER_SCHEME = /^\s*(?!https?:)[a-z][a-z\d+.-]*:/i;
const NOT_HTTP = /^(?:data|javascript|mailto|tel|blob|about):/i;

export interface Scan {
  charset: string;
  title?: string;
  /** Canonical and distinct, in the page's order. */
  links: string[];
  images: string[];
  /** With the option `nofollow`, the links that the page asks robots not to follow. They are not in `links`. */
  unfollowed?: string[];
  /** Addresses that cannot be parsed, as written. Unset if there are none. */
  invalid?: [type: "link" | "image", href: string][];
  /** Where a prompt meta refresh leads. */
  movesTo?: string;
  /** The referrer policy of its `meta`, and those of elements that have their own. */
  policy?: ReferrerPolicy;
  policies?: Policies;
  /** Names the limit that left some of them out. */
  warning?: string;
}

/** A page as it is scanned. `decode` gives a piece of `markup` as text, with its character references as written. */
export interface Source {
  markup: string;
  decode(raw: string): string;
}

/** Joins a scan, and so sees exactly the links that it finds. */
export interface LinkCollector {
  begin(source: Source): void;
  /** `tags` stands at the start tag of an `a` or an `area`. */
  link(href: string, tags: Tags): void;
  /** `resolve` gives the URL of an `href` as the scan's `links` have it. */
  end(resolve: (href: string) => string | undefined): void;
}

export interface ScanOptions {
  encoding?: string;
  images: boolean;
  routes?: boolean;
  nofollow?: boolean;
  /** The page's canonical URL and its translations count as links. */
  versions?: boolean;
  collector?: LinkCollector;
}

/** Most links of a page differ only in their fragments, so they are thinned out before the costly resolving. */
export class References {
  readonly #routes: boolean;
  readonly #hrefs = new Set<string>();
  readonly #kind: string;
  /** Filled by `resolve`. */
  readonly invalid: string[] = [];
  policies?: Policies;
  warning?: string;
  #policies?: Map<string, ReferrerPolicy>;

  constructor(kind: string, routes = false) {
    this.#kind = kind;
    this.#routes = routes;
  }

  add(href: string, policy?: ReferrerPolicy): void {
    const hash = href.indexOf("#");
    // Space before a fragment is part of the URL, but would be trimmed from its end.
    const isWhole = hash < 0 || (this.#routes && isRouteAt(href, hash));
    const bare = isWhole ? href : href.slice(0, href.charCodeAt(hash - 1) <= 0x20 ? hash + 1 : hash);
    if (policy && this.#hrefs.size < MAX_LINKS) this.#policies = (this.#policies ?? new Map()).set(bare, policy);
    if (this.#hrefs.has(bare) || NOT_HTTP.test(bare)) return;
    if (this.#hrefs.size < MAX_LINKS) this.#hrefs.add(bare);
    else this.warning ??= `only the first ${MAX_LINKS} ${this.#kind} were read`;
  }

  /** An empty `src` loads nothing, whereas an empty `href` is a link to the base. */
  addSource(src: string | undefined, policy?: ReferrerPolicy): void {
    if (src?.trim()) this.add(src, policy);
  }

  resolve(base: string, charset: string): string[] {
    const urls = new Set<string>();
    let characters = 0;
    this.invalid.length = 0;
    for (const href of this.#hrefs) {
      characters += base.length + href.length;
      if (characters > MAX_LINK_CHARACTERS) {
        this.warning = `only the first ${MAX_LINK_CHARACTERS} characters of ${this.#kind} were read`;
        break;
      }
      const url = canonicalUrl(withEncodedQuery(href, charset), base, this.#routes);
      const policy = this.#policies?.get(href);
      if (url && policy) {
        this.policies ??= {};
        this.policies[url] = policy;
      }
      if (url) urls.add(url);
      else if (this.invalid.length < MAX_INVALID && !OTHER_SCHEME.test(href) && !URL.canParse(href, base)) {
        this.invalid.push(href.trim().slice(0, INVALID_LENGTH));
      }
    }
    return [...urls];
  }
}

export const typed =
  <const Type>(type: Type) =>
  (href: string): [Type, string] => [type, href];

function isInNoscript(markup: string, tags: Tags): boolean {
  const before = markup.slice(0, tags.span()[0]).toLowerCase();
  return before.lastIndexOf("<noscript") > before.lastIndexOf("</noscript");
}

function namesVersion(attributes: Map<string, string>): boolean {
  const rel = attributes.get("rel")?.toLowerCase().split(/\s+/) ?? [];
  return rel.includes("canonical") || (rel.includes("alternate") && attributes.has("hreflang"));
}

/** The title, links and images of a page, as a browser with scripts off finds them. */
export function scanHtml(document: Document, options: ScanOptions): Scan {
  const charset = charsetOf(document, options.encoding);
  const xml = isXhtml(document);
  const isDecoded = DECODE_FIRST.has(charset);
  const markup = isDecoded ? decodeBytes(document.body, charset) : document.body.toString("latin1");
  const links = new References("links", options.routes);
  const images = new References("images");
  const unfollowed = new References("links", options.routes);
  const versions: (string | undefined)[] = [];
  const referrers = new Referrers(markup);
  let policy: ReferrerPolicy | undefined;
  let followsNone = false;
  let title: string | undefined;
  let base: string | undefined;
  let refresh: string | undefined;
  let moves: "always" | "without scripts" | undefined;

  // The space keeps a value's first bytes from being taken for a BOM.
  const decode = (raw: string): string =>
    (isDecoded ? raw : decodeBytes(Buffer.from(` ${raw}`, "latin1"), charset).slice(1)).replaceAll("\0", "\ufffd");
  const value = (raw: string | undefined): string | undefined =>
    raw !== undefined && NEEDS_DECODING.test(raw) ? decodeHTMLAttribute(decode(raw)) : raw;

  function readImage(attributes: Map<string, string>, singles: string[]): void {
    for (const name of singles) images.addSource(value(attributes.get(name)), policy);
    for (const name of SRCSET_ATTRIBUTES) {
      for (const url of srcsetUrls(value(attributes.get(name)) ?? "")) images.add(url, policy);
    }
  }

  function readTitle(raw: string): string {
    const text = decode(raw.slice(0, TITLE_SOURCE_LENGTH));
    if (!xml) return decodeHTML(text);
    const parts = text.split(/<!\[CDATA\[(.*?)(?:\]\]>|$)/s);
    return parts.map((part, index) => (index % 2 ? part : decodeHTML(part))).join("");
  }

  function readLink(tags: Tags, { namespace }: Place): void {
    const href = value(tags.href() ?? (namespace === "svg" ? tags.attributes().get("xlink:href") : undefined));
    if (href === undefined) return;
    (options.nofollow && hasNofollow(tags.attributes().get("rel")) ? unfollowed : links).add(href, policy);
    options.collector?.link(href, tags);
  }

  options.collector?.begin({ markup, decode });
  eachElement(markup, xml, options.versions ? UNWANTED_WITH_VERSIONS : UNWANTED, (tags, place) => {
    policy = referrers.read(tags);
    if (place.namespace !== "html") {
      if (tags.name === "a" && place.namespace === "svg") readLink(tags, place);
      return;
    }
    switch (tags.name) {
      case "a":
      case "area":
        readLink(tags, place);
        break;
      case "frame":
      case "iframe":
        links.addSource(value(tags.attributes().get("src")), policy);
        break;
      case "img":
      case "image":
        if (options.images) readImage(tags.attributes(), IMAGE_ATTRIBUTES);
        break;
      case "source":
        // Its `src` is a video's or a sound's.
        if (options.images) readImage(tags.attributes(), []);
        break;
      case "link":
        if (options.versions && namesVersion(tags.attributes())) versions.push(value(tags.href()));
        break;
      case "title":
        if (!place.shadow) title ??= readTitle(place.text ?? "");
        break;
      case "base":
        if (!place.shadow) base ??= value(tags.attributes().get("href"));
        break;
      case "meta": {
        const attributes = tags.attributes();
        if (options.nofollow && isForUs(attributes.get("name")))
          followsNone ||= forbidsFollowing(attributes.get("content"));
        if (place.shadow || refresh !== undefined || attributes.get("http-equiv")?.toLowerCase() !== "refresh") break;
        const content = value(attributes.get("content")) ?? "";
        refresh = refreshTarget(content);
        if (refresh?.trim() && isPrompt(content)) moves = isInNoscript(markup, tags) ? "without scripts" : "always";
        links.addSource(refresh);
      }
    }
  });

  const against = baseUrl(document.url, base, charset);
  const resolver = (): ((href: string) => string | undefined) => {
    let left = MAX_LINK_CHARACTERS;
    return (href) => {
      left -= against.length + href.length;
      return left < 0 ? undefined : canonicalUrl(withEncodedQuery(href, charset), against, options.routes);
    };
  };
  options.collector?.end(resolver());
  const resolve = resolver();
  // A page with links of its own that sends readers without scripts away has not moved.
  const hasMoved = moves === "always" || (moves && links.resolve(against, charset).length === 1);
  for (const href of versions) if (href && resolve(href) !== document.url) links.addSource(href);
  const scan: Scan = { charset, links: links.resolve(against, charset), images: images.resolve(against, charset) };
  const clean = cleanTitle(title ?? "");
  const warning = links.warning ?? images.warning;
  if (options.nofollow) {
    const followed = new Set(followsNone ? [] : scan.links);
    const all = new Set([...scan.links, ...unfollowed.resolve(against, charset)]);
    scan.links = [...followed];
    scan.unfollowed = [...all].filter((url) => !followed.has(url));
  }
  if (refresh && hasMoved) scan.movesTo = resolve(refresh);
  if (referrers.page) scan.policy = referrers.page;
  if (links.policies || images.policies) scan.policies = { ...links.policies, ...images.policies };
  if (clean) scan.title = clean;
  if (links.invalid.length || images.invalid.length) {
    scan.invalid = [...links.invalid.map(typed("link")), ...images.invalid.map(typed("image"))];
  }
  if (warning) scan.warning = warning;
  return scan;
}
