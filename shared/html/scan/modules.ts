// The modules that a script imports.
import { parse } from "es-module-lexer/minimal/js";
import type { Document } from "../../web/types.ts";

const SCRIPT = /^[\w-]+\/(?:x-)?(?:java|ecma)script\b/i;
/** Any other name is one for an import map or a bundler. */
const IS_URL = /^(?:\.{0,2}\/|https?:)/i;

export const isScript = ({ contentType = "" }: Pick<Document, "contentType">): boolean => SCRIPT.test(contentType);

export interface ModuleUrl {
  href: string;
  /** Of the string, with its quotes. */
  span: [number, number];
}

/** Each `import` and `export … from` that names a URL outright. None, if it is not JavaScript after all. */
export function moduleUrls(code: string): ModuleUrl[] {
  try {
    const [imports] = /\b(?:import|export)\b/.test(code) ? parse(code) : [[]];
    return imports.flatMap(({ n: href = "", s: start, e: end, d: call }): ModuleUrl[] =>
      IS_URL.test(href) ? [{ href, span: call < 0 ? [start - 1, end + 1] : [start, end] }] : [],
    );
  } catch {
    return [];
  }
}

/** The files that an import map names. An entry that ends in a slash is a folder. */
function mappedUrls(json: string): ModuleUrl[] {
  return [...json.matchAll(/:\s*("([^"\\]*[^"\\/])")/dg)].flatMap(({ 2: href = "", indices }): ModuleUrl[] =>
    IS_URL.test(href) && indices?.[1] ? [{ href, span: indices[1] }] : [],
  );
}

/** Of the text in a `script` element of this type. */
export function inlineModuleUrls(type = "", text = ""): ModuleUrl[] {
  if (/^importmap$/i.test(type)) return mappedUrls(text);
  return /^(?:module|)$|script/i.test(type) ? moduleUrls(text) : [];
}
