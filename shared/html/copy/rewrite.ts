// Changes the URLs in a page, a style sheet or a script, and leaves every other character as it is.
import { isUtf8 } from "node:buffer";
import { getBOMEncoding } from "@exodus/bytes/encoding.js";
import { escapeUTF8 } from "entities/escape";
import { type Element, Page } from "../page.ts";
import { inlineModuleUrls, type ModuleUrl } from "../scan/modules.ts";
import { styleUrls } from "../scan/style.ts";
import { HIDDEN_BY_STYLE } from "../syntax/built.ts";
import { IMAGE_ATTRIBUTES, isTemplate, refreshTarget, SRCSET_ATTRIBUTES, srcsetUrls } from "../syntax/references.ts";

/** Gives what an `href` is to be in the copy. */
export type Relink = (href: string) => string;

type Edit = [start: number, end: number, text: string];

const ATTRIBUTE = /([^\t\n\f\r />][^\t\n\f\r />=]*)(?:[\t\n\f\r ]*=[\t\n\f\r ]*(?:"[^"]*"|'[^']*'|[^\t\n\f\r >]*))?/g;
const URL_ATTRIBUTES = new Set(["href", "xlink:href", "src", "poster", "background", "action", "formaction", "cite"]);
/** A browser cannot check a file from the disk by these, and would refuse to load it. */
const CHECKS = new Set(["integrity", "crossorigin"]);
const CHANGED = [...URL_ATTRIBUTES, ...CHECKS, ...SRCSET_ATTRIBUTES, "imagesrcset", "style", "hidden"];
const WANTED = `meta img image object script [${CHANGED.join("] [")}]`;
/** With those that change only on one of the elements that are wanted by name. */
const MAY_CHANGE = new Set([...CHANGED, ...IMAGE_ATTRIBUTES, "charset", "http-equiv", "content", "data", "type"]);
const XML_ENCODING = /^(<\?xml[^>]*?encoding\s*=\s*["'])[^"']*/;

function edited(text: string, edits: Edit[]): string {
  let done = 0;
  let copy = "";
  for (const [start, end, replacement] of edits) {
    copy += text.slice(done, start) + replacement;
    done = end;
  }
  return copy + text.slice(done);
}

export function rewriteStyle(css: string, relink: Relink): string {
  const edits = [...styleUrls(css)].flatMap(({ href, span, bare }): Edit[] => {
    const target = relink(href);
    // No character is left that could end the string, or the `style` element around it.
    const text = `"${target.replace(/["\\<&\p{Cc}]/gu, (each) => `\\${each.charCodeAt(0).toString(16)} `)}"`;
    return target === href ? [] : [[...span, bare ? `url(${text})` : text]];
  });
  return edited(css, edits);
}

/** A module's name is a relative URL only if it begins with a dot. */
export function rewriteModules(code: string, urls: ModuleUrl[], relink: Relink): string {
  const edits = urls.map(({ href, span }): Edit => {
    const target = relink(href).replace(/^(?![a-z]+:|\.\.?\/)/, "./");
    return [...span, JSON.stringify(target).replaceAll("<", "%3C")];
  });
  return edited(code, edits);
}

function rewriteSrcset(srcset: string, relink: Relink): string {
  let end = 0;
  const edits = [...srcsetUrls(srcset)].map((url): Edit => {
    const start = srcset.indexOf(url, end);
    const edit: Edit = [start, start + url.length, relink(url)];
    // A URL such as `2x` could also be found in the descriptors before it.
    end = srcset.indexOf(",", edit[1]) + 1;
    return edit;
  });
  return edited(srcset, edits);
}

function rewriteMeta(element: Element, name: string, value: string, relink: Relink): string | undefined {
  const pragma = element.get("http-equiv")?.toLowerCase();
  if (name === "charset") return "utf-8";
  // The site's policy names its hosts, and so forbids the files of the copy.
  if (pragma === "content-security-policy") return name === "http-equiv" ? undefined : value;
  if (name !== "content") return value;
  if (pragma === "content-type") return "text/html; charset=utf-8";
  const target = pragma === "refresh" && refreshTarget(value);
  return target ? `${Number.parseInt(value, 10) || 0}; url=${relink(target)}` : value;
}

/** Undefined takes the attribute away. */
function rewriteValue(element: Element, name: string, value: string, relink: Relink): string | undefined {
  const tag = element.name;
  if (CHECKS.has(name) || (tag === "base" && name === "href")) return undefined;
  // The copy has the style sheets, which may also show it.
  if (name === "hidden" && value === HIDDEN_BY_STYLE) return undefined;
  if (name.startsWith("data-") && isTemplate(value)) return value;
  if (tag === "meta") return rewriteMeta(element, name, value, relink);
  if (name === "style") return rewriteStyle(value, relink);
  if (name === "imagesrcset" || SRCSET_ATTRIBUTES.includes(name)) return rewriteSrcset(value, relink);
  const isImage = (tag === "img" || tag === "image") && IMAGE_ATTRIBUTES.includes(name);
  const isUrl = isImage || URL_ATTRIBUTES.has(name) || (tag === "object" && name === "data");
  // A shape of this same page stays one, whatever the base.
  const isInside = element.place.namespace === "svg" && tag !== "a" && value.startsWith("#");
  return isUrl && !isInside && (value.trim() || name === "href") ? relink(value) : value;
}

/** Its bytes in UTF-8, a character for each, as a page's `markup` has them. */
const asMarkup = (text: string): string => (/[^\0-\x7f]/.test(text) ? Buffer.from(text).toString("latin1") : text);

/** A page in UTF-8 is edited as bytes, which spares decoding and encoding all the text between its tags. */
function inUtf8(page: Page): Page {
  const { document, charset } = page;
  if (charset === "utf-8" && isUtf8(document.body) && !getBOMEncoding(document.body)) return page;
  return new Page({ ...document, body: Buffer.from(page.text) }, "utf-8");
}

/**
 * Gives the page in UTF-8. With `rendered`, scripts are turned off: their work is in the page, and a second run would
 * double or wipe it.
 */
export function rewritePage(served: Page, relink: Relink, rendered = false): Buffer {
  const page = inUtf8(served);
  const { markup } = page;
  const edits: Edit[] = [];
  const edit = (start: number, length: number, text: string): unknown =>
    edits.push([start, start + length, asMarkup(text)]);
  const rewrite = (element: Element): void => {
    const { start, end, css, code } = element;
    const stilled = rendered && element.name === "script";
    if (stilled) edit(start, 0, ' type="text/plain"');
    const attributes = markup.slice(start, end);
    for (let match = ATTRIBUTE.exec(attributes); match; match = ATTRIBUTE.exec(attributes)) {
      const written = match[1] as string;
      const name = written.toLowerCase();
      if (!MAY_CHANGE.has(name)) continue;
      const value = element.get(name) ?? "";
      const wanted = stilled && name === "type" ? undefined : rewriteValue(element, name, value, relink);
      if (wanted === value) continue;
      edit(start + match.index, match[0].length, wanted === undefined ? "" : `${written}="${escapeUTF8(wanted)}"`);
    }
    if (code && !stilled)
      edit(end, element.content.length, rewriteModules(code, inlineModuleUrls(element.get("type"), code), relink));
    if (css) edit(end, element.content.length, rewriteStyle(css, relink));
  };
  // The scan finds the page's base, which `relink` needs.
  const elements: Element[] = [];
  page.scan({ wants: WANTED, open: (element) => void elements.push(element), found() {} });
  elements.forEach(rewrite);
  return Buffer.from(edited(markup, edits).replace(XML_ENCODING, "$1utf-8"), "latin1");
}
