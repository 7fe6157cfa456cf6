// What a page, a style sheet or a script needs, apart from the images that the link scanner finds.
import type { Document } from "../../web/types.ts";
import type { Collector, Element, Page } from "../page.ts";
import { srcsetUrls } from "../syntax/references.ts";
import { type Policies, policyOf, References } from "./links.ts";
import { inlineModuleUrls, isScript, moduleUrls } from "./modules.ts";
import { decodeStyleSheet, isStyleSheet, styleUrls } from "./style.ts";

const NEEDED_REL = /(?:^|\s)(?:stylesheet|(?:[\w-]+-)?icon(?:-precomposed)?|manifest|(?:module)?preload)(?:\s|$)/i;
const SOURCES = new Map(
  Object.entries({
    script: ["src"],
    video: ["src", "poster"],
    audio: ["src"],
    source: ["src"],
    track: ["src"],
    embed: ["src"],
    object: ["data"],
    body: ["background"],
    table: ["background"],
    td: ["background"],
    th: ["background"],
  }),
);
const SVG_SOURCES = new Set(["image", "use", "script", "feimage"]);

function sourcesOf(element: Element): (string | undefined)[] {
  const { name, place } = element;
  const get = (attribute: string): string | undefined => element.get(attribute);
  if (place.namespace === "svg") return SVG_SOURCES.has(name) ? [get("href") ?? get("xlink:href")] : [];
  if (name === "input") return get("type")?.toLowerCase() === "image" ? [get("src")] : [];
  if (name !== "link") return SOURCES.get(name)?.map(get) ?? [];
  return NEEDED_REL.test(get("rel") ?? "") ? [get("href"), ...srcsetUrls(get("imagesrcset") ?? "")] : [];
}

export interface Assets {
  assets: string[];
  invalid: string[];
  policies?: Policies;
  warning?: string;
}

function resolved(references: References, base: string, charset: string): Assets {
  const assets = references.resolve(base, charset);
  return { assets, invalid: references.invalid, policies: references.policies, warning: references.warning };
}

export function assetsOf(page: Page): Collector<Assets> {
  const references = new References("assets");
  function addStyle(css: string | undefined): void {
    if (css) for (const { href } of styleUrls(css)) references.add(href);
  }
  return {
    wants: `${[...SOURCES.keys()].join(" ")} input link [style]`,
    open(element) {
      // Most of what it is shown is links.
      if (element.name === "a") return addStyle(element.get("style"));
      for (const source of sourcesOf(element)) {
        if (source?.trimStart().startsWith("#")) continue;
        references.addSource(source, policyOf(element));
      }
      if (element.code)
        for (const { href } of inlineModuleUrls(element.get("type"), element.code)) references.add(href);
      addStyle(element.css);
      addStyle(element.get("style"));
    },
    found: () => resolved(references, page.base, page.charset),
  };
}

/** Undefined if it is neither a style sheet nor a script. */
export function styleSheetAssets(document: Document): Assets | undefined {
  if (!isStyleSheet(document) && !isScript(document)) return undefined;
  const references = new References("assets");
  const urls = isScript(document) ? moduleUrls(document.body.toString()) : styleUrls(decodeStyleSheet(document));
  for (const { href } of urls) references.add(href);
  return resolved(references, document.url, "utf-8");
}
