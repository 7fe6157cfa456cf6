// What a page says of itself, in its `meta` elements, its JSON-LD and its microdata.
import type { Element } from "domhandler";
import { readDate } from "../../extract/values/date.ts";
import { closest, oneLine, rawText } from "./nodes.ts";

/** In characters. */
const MAX_DESCRIPTION = 2000;
const MAX_CANONICAL = 8192;
const MAX_DATE = 100;

export interface Metadata {
  description?: string;
  language?: string;
  canonical?: string;
  published?: string;
}

/** By lower-case name, the first of each. `types` has those of Open Graph and schema.org, in lower case too. */
export interface Claims {
  meta: Map<string, string>;
  types: Set<string>;
}

const PUBLISHED = [
  ...["article:published_time", "datepublished", "og:published_time", "citation_publication_date", "citation_date"],
  ...["dcterms.issued", "dc.date.issued", "dcterms.created", "dc.date", "pubdate", "publishdate", "date", "time"],
];

/** The things at the top of a block of JSON-LD. What they hold, such as a list's articles, is not the page. */
function thingsOf(script: Element): Record<string, unknown>[] {
  try {
    const tops = [JSON.parse(rawText(script).replace(/[\n\r\t]/g, " "))].flat();
    return tops.flatMap((top) => [top, top?.["@graph"], top?.mainEntity].flat()).filter((thing) => thing?.["@type"]);
  } catch {
    return [];
  }
}

export function claimsOf(elements: Element[]): Claims {
  const meta = new Map<string, string>();
  const types = new Set<string>();
  const claim = (name: string | undefined, value: unknown): void => {
    const key = name?.toLowerCase();
    if (key && typeof value === "string" && value.trim() && !meta.has(key)) meta.set(key, value.trim());
  };
  for (const element of elements) {
    const { name, attribs } = element;
    if (name === "meta") {
      for (const key of ["name", "property", "http-equiv"]) claim(attribs[key], attribs.content);
    } else if (name === "script" && attribs.type === "application/ld+json") {
      for (const thing of thingsOf(element)) {
        for (const type of [thing["@type"]].flat()) if (typeof type === "string") types.add(type.toLowerCase());
        claim("datePublished", thing.datePublished);
        claim("inLanguage", thing.inLanguage);
      }
    } else if (name === "html") claim("html lang", attribs.lang ?? attribs["xml:lang"]);
    else if (name === "time" && ("pubdate" in attribs || /published/.test(attribs.class ?? ""))) {
      claim("time", attribs.datetime);
    } else if (name === "link" && /(?:^|\s)canonical(?:\s|$)/i.test(attribs.rel ?? "")) {
      claim("link canonical", attribs.href);
    }
    if (attribs.itemprop === "datePublished") claim("datePublished", attribs.content ?? attribs.datetime);
    if (attribs.itemtype) types.add(attribs.itemtype.slice(attribs.itemtype.lastIndexOf("/") + 1).toLowerCase());
  }
  const openGraph = meta.get("og:type");
  if (openGraph) types.add(`og:${openGraph.toLowerCase()}`);
  return { meta, types };
}

/** ISO 8601, as precise as it was given. A form that could be read in two ways is no date. */
export function isoDate(text: string | undefined): string | undefined {
  const [, year, month, day, time, zone = ""] =
    /^(\d{4})[-/]?(\d\d)[-/]?(\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?(?!\d)/.exec(
      text ?? "",
    ) ?? [];
  const date = `${year}-${month}-${day}`;
  if (!year || year < "1000" || new Date(date).toJSON()?.slice(0, 10) !== date) return undefined;
  return time && !/\d ?[ap]\.?m\b/i.test(text ?? "")
    ? `${date}T${time}${zone.replace(/(\d\d)(\d\d)$/, "$1:$2")}`
    : date;
}

/** Such as `March 3, 2024`. */
const wordedDate = (text: string | undefined): string | undefined =>
  text && text.length <= MAX_DATE ? readDate(text, "en", true) : undefined;

export const languageTag = (text: string | undefined): string | undefined =>
  /^[a-z]{2,3}(?:[-_][a-z\d]{1,8}){0,5}(?=$|[\s,])/i.exec(text?.trim() ?? "")?.[0].replaceAll("_", "-");

export const descriptionOf = (text: string | undefined): string | undefined =>
  oneLine(text?.slice(0, MAX_DESCRIPTION) ?? "").replace(/[\ud800-\udbff]$/, "") || undefined;

export function webUrl(href: string | undefined, base: string): string | undefined {
  const url = href === undefined || href.length > MAX_CANONICAL ? null : URL.parse(href, base);
  return url && /^https?:$/.test(url.protocol) ? url.href.split("#")[0] : undefined;
}

export function metadataOf({ meta }: Claims, base: string): Metadata {
  const first = (names: string[], read: (text: string | undefined) => string | undefined): string | undefined =>
    names.map((name) => read(meta.get(name))).find(Boolean);
  const found: Metadata = {
    description: first(["description", "og:description", "twitter:description"], descriptionOf),
    language: first(["html lang", "content-language", "og:locale", "inlanguage"], languageTag),
    canonical: webUrl(meta.get("link canonical"), base),
    published: first(PUBLISHED, isoDate) ?? first(PUBLISHED, wordedDate),
  };
  return Object.fromEntries(Object.entries(found).filter(([, value]) => value));
}

/** A drawing has a `title` too. */
export const titleElement = (elements: Element[]): Element | undefined =>
  elements.find((element) => element.name === "title" && !closest(element, ({ name }) => name === "svg"));
