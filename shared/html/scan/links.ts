// The title, links and images of a page.
import { forbidsFollowing, hasNofollow, isForUs } from "../../web/nofollow.ts";
import { policyOfElement, policyOfMeta, type ReferrerPolicy } from "../../web/referrer.ts";
import type { Document } from "../../web/types.ts";
import { canonicalUrl, isRouteAt, urlsAgainst } from "../../web/url.ts";
import { type Collector, type Element, Page } from "../page.ts";
import {
  IMAGE_ATTRIBUTES,
  isPrompt,
  isTemplate,
  refreshTarget,
  SRCSET_ATTRIBUTES,
  srcsetUrls,
  withEncodedQuery,
} from "../syntax/references.ts";
import { cleanTitle } from "../syntax/title.ts";

/** The most distinct links that are read from one page, and likewise images. */
export const MAX_LINKS = 100_000;
/** The same for their total length, since a long `base` makes short links long. */
export const MAX_LINK_CHARACTERS = 32_000_000;
/** Of the addresses of one kind that cannot be parsed, how many are kept from one page, and how much of each. */
export const MAX_INVALID = 1000;
const INVALID_LENGTH = 500;
/** How much of a `title` is read, which is the rest of the page if it is never closed. */
const TITLE_SOURCE_LENGTH = 16_384;

/** What another program makes of its own scheme is not ours to judge. */
const OTHER_SCHEME = /^\s*(?!https?:)[a-z][a-z\d+.-]*:/i;
const MAY_NAME_VERSION = /canonical|hreflang/i;
const MAY_SET_POLICY = /referrer/i;
const NOT_HTTP = /^(?:data|javascript|mailto|tel|blob|about):/i;

/** By canonical URL. */
export type Policies = Record<string, ReferrerPolicy>;

export interface Scan {
  charset: string;
  title?: string;
  /** Canonical and distinct, in the page's order. */
  links: string[];
  images: string[];
  /** Further links, which the options `nofollow` and `versions` keep a crawl from following. Unset if there are none. */
  unfollowed?: string[];
  /** Some of those are marked `nofollow`. */
  nofollow?: true;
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

export interface ScanOptions {
  images: boolean;
  routes?: boolean;
  nofollow?: boolean;
  /** The page's canonical URL and its translations are followed. */
  versions?: boolean;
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
    if (this.#hrefs.size === 0) return [];
    const urls = new Set<string>();
    const urlOf = urlsAgainst(base, this.#routes);
    let characters = 0;
    this.invalid.length = 0;
    for (const href of this.#hrefs) {
      characters += base.length + href.length;
      if (characters > MAX_LINK_CHARACTERS) {
        this.warning = `only the first ${MAX_LINK_CHARACTERS} characters of ${this.#kind} were read`;
        break;
      }
      const url = urlOf(withEncodedQuery(href, charset));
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

/** Returns a function that gives the URL of an `href` as a scan's `links` have it, for as many as those may hold. */
export function resolverOf({ base, charset }: Page, routes?: boolean): (href: string) => string | undefined {
  let left = MAX_LINK_CHARACTERS;
  return (href) => {
    left -= base.length + href.length;
    return left < 0 ? undefined : canonicalUrl(withEncodedQuery(href, charset), base, routes);
  };
}

export const policyOf = (element: Element): ReferrerPolicy | undefined =>
  element.mentions(MAY_SET_POLICY) ? policyOfElement(element.get("rel"), element.get("referrerpolicy")) : undefined;

function namesVersion(element: Element): boolean {
  if (!element.mentions(MAY_NAME_VERSION)) return false;
  const rel = element.get("rel")?.toLowerCase().split(/\s+/) ?? [];
  return rel.includes("canonical") || (rel.includes("alternate") && element.written.has("hreflang"));
}

function titleOf(page: Page, raw: string): string {
  const cut = raw.slice(0, TITLE_SOURCE_LENGTH);
  const parts = page.xml ? cut.split(/<!\[CDATA\[(.*?)(?:\]\]>|$)/s) : [cut];
  return parts.map((part, index) => (index % 2 ? page.decode(part) : page.textOf(part))).join("");
}

export function linksOf(page: Page, options: ScanOptions): Collector<Scan> {
  const links = new References("links", options.routes);
  const images = new References("images");
  const marked = new References("links", options.routes);
  const versions: string[] = [];
  let pagePolicy: ReferrerPolicy | undefined;
  let followsNone = false;
  let title: string | undefined;
  let refresh: string | undefined;
  let moves: "always" | "without scripts" | undefined;

  function readImage(element: Element): void {
    const policy = policyOf(element);
    const add = (name: string, url = ""): void => {
      if (!name.startsWith("data-") || !isTemplate(url)) images.addSource(url, policy);
    };
    // The `src` of a `source` is a video's or a sound's.
    if (element.name !== "source") for (const name of IMAGE_ATTRIBUTES) add(name, element.get(name));
    for (const name of SRCSET_ATTRIBUTES) {
      for (const url of srcsetUrls(element.get(name) ?? "")) add(name, url);
    }
  }

  function readMeta(element: Element, inNoscript?: boolean): void {
    if (element.get("name")?.toLowerCase() === "referrer")
      pagePolicy = policyOfMeta(element.get("content")) ?? pagePolicy;
    if (options.nofollow && isForUs(element.get("name"))) followsNone ||= forbidsFollowing(element.get("content"));
    if (element.place.shadow || refresh !== undefined || element.get("http-equiv")?.toLowerCase() !== "refresh") return;
    const content = element.get("content") ?? "";
    refresh = refreshTarget(content);
    if (refresh?.trim() && isPrompt(content)) moves = inNoscript ? "without scripts" : "always";
    links.addSource(refresh);
  }

  function found(): Scan {
    const { base, charset } = page;
    const resolve = resolverOf(page, options.routes);
    // A page with links of its own that sends readers without scripts away has not moved.
    const hasMoved = moves === "always" || (moves && links.resolve(base, charset).length === 1);
    const others = options.versions ? links : new References("links", options.routes);
    for (const href of versions) if (resolve(href) !== page.document.url) others.addSource(href);
    const scan: Scan = { charset, links: links.resolve(base, charset), images: images.resolve(base, charset) };
    const forbidden = (followsNone ? scan.links.splice(0) : []).concat(marked.resolve(base, charset));
    const unfollowed = options.versions ? forbidden : forbidden.concat(others.resolve(base, charset));
    const followed = new Set(unfollowed.length ? scan.links : []);
    const left = [...new Set(unfollowed)].filter((url) => !followed.has(url));
    const invalid = [...new Set([...links.invalid, ...others.invalid])].map(typed("link"));
    const clean = cleanTitle(title ?? "");
    const warning = links.warning ?? images.warning;
    if (left.length) scan.unfollowed = left;
    if (forbidden.length) scan.nofollow = true;
    if (refresh && hasMoved) scan.movesTo = resolve(refresh);
    if (pagePolicy) scan.policy = pagePolicy;
    if (links.policies || images.policies) scan.policies = { ...links.policies, ...images.policies };
    if (clean) scan.title = clean;
    if (invalid.length || images.invalid.length) scan.invalid = [...invalid, ...images.invalid.map(typed("image"))];
    if (warning) scan.warning = warning;
    return scan;
  }

  return {
    wants: "a area frame iframe img image source title meta link noscript",
    // It listens only inside a `noscript`, for its end.
    listening: false,
    open(element) {
      const { name, place, link } = element;
      if (link !== undefined)
        (options.nofollow && hasNofollow(element.get("rel")) ? marked : links).add(link, policyOf(element));
      else if (place.namespace !== "html") return;
      else if (name === "frame" || name === "iframe") links.addSource(element.get("src"), policyOf(element));
      else if (options.images && (name === "img" || name === "image" || name === "source")) readImage(element);
      else if (name === "title" && !place.shadow) title ??= titleOf(page, place.text ?? "");
      else if (name === "meta") readMeta(element, this.listening);
      else if (name === "noscript") this.listening = true;
      else if (name === "link" && namesVersion(element)) versions.push(element.get("href") ?? "");
    },
    close(name) {
      if (name === "noscript") this.listening = false;
    },
    found,
  };
}

/** For a caller who wants nothing else of the page. */
export const scanHtml = (document: Document, options: ScanOptions & { encoding?: string }): Scan =>
  new Page(document, options.encoding).read((page) => linksOf(page, options));
