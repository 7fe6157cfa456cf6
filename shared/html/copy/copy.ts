// A stored body as a file of a mirror, whose links lead to the other files.
import { isAscii, isUtf8 } from "node:buffer";
import { decodeText, isHtml } from "../../web/charset.ts";
import type { Document } from "../../web/types.ts";
import { isRouteAt, urlsAgainst } from "../../web/url.ts";
import { Page } from "../page.ts";
import { isScript, moduleUrls } from "../scan/modules.ts";
import { decodeStyleSheet, isStyleSheet } from "../scan/style.ts";
import { withEncodedQuery } from "../syntax/references.ts";
import { withoutViews } from "../syntax/views.ts";
import { type Relink, rewriteModules, rewritePage, rewriteStyle } from "./rewrite.ts";
import { withShadowTrees } from "./shadows.ts";

/** The address of a URL's file from the mirror's root. Empty if it is not stored. */
type FileOf = (url: string) => string;

function relativeUrl(from: string, to: string): string {
  let shared = from.lastIndexOf("/") + 1;
  let up = "";
  while (!to.startsWith(from.slice(0, shared))) {
    shared = from.lastIndexOf("/", shared - 2) + 1;
    up += "../";
  }
  return up + to.slice(shared);
}

/** No header tells the charset from the disk, and a byte order mark beats whatever the text declares. */
function marked(text: string | Buffer): Buffer {
  const bytes = typeof text === "string" ? Buffer.from(text) : text;
  return isAscii(bytes) ? bytes : Buffer.concat([Buffer.from("\ufeff"), bytes]);
}

function relinker(file: string, fileOf: FileOf, from: Pick<Page, "base" | "charset">): Relink {
  let urlOf: ReturnType<typeof urlsAgainst> | undefined;
  /** The file that it leads to, if it is stored, and how the copy is to write it. */
  function resolve(href: string): { target: string; text: string } | undefined {
    // A page knows its base once it has been scanned.
    urlOf ??= urlsAgainst(from.base, true);
    const url = urlOf(withEncodedQuery(href, from.charset));
    if (!url) return undefined;
    const target = fileOf(url);
    return { target, text: target ? relativeUrl(file, target) : url };
  }
  // Most links of a page differ only in their fragments.
  const known = new Map<string, ReturnType<typeof resolve>>();
  return (href) => {
    const mark = href.indexOf("#");
    const route = mark >= 0 && isRouteAt(href, mark) ? resolve(href) : undefined;
    if (route?.target) return route.text;
    const bare = mark < 0 ? href : href.slice(0, mark + 1);
    const hash = mark < 0 ? "" : href.slice(mark).trimEnd();
    if (!known.has(bare)) known.set(bare, resolve(bare));
    const found = known.get(bare);
    if (!found) return href;
    return found.target === file && hash ? hash : found.text + hash;
  };
}

/** Any other body is copied as it is. */
export const holdsUrls = (document: Document): boolean =>
  isStyleSheet(document) || isHtml(document) || isScript(document);

/** For a document that holds URLs, and has a file. */
export function copyOf(
  document: Document,
  fileOf: FileOf,
  { encoding, rendered }: { encoding?: string; rendered?: boolean },
): Buffer {
  const file = fileOf(document.url);
  const plain = { base: document.url, charset: "utf-8" };
  if (isStyleSheet(document)) {
    const css = decodeStyleSheet(document).replace(/^@charset "[\w-]+";/, '@charset "utf-8";');
    return marked(rewriteStyle(css, relinker(file, fileOf, plain)));
  }
  if (isHtml(document)) {
    const served = new Page(document, encoding);
    const copy = rewritePage(served, relinker(file, fileOf, served), rendered);
    return marked(rendered ? withShadowTrees(withoutViews(copy.toString())) : copy);
  }
  // A script takes its page's charset, which may just have changed.
  const { text } = decodeText(document, isUtf8(document.body) ? "utf-8" : encoding);
  return marked(rewriteModules(text, moduleUrls(text), relinker(file, fileOf, plain)));
}
