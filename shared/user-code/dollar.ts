// The `$` of a page hook. Most hooks take it apart from their argument, so it parses only when it is called or read.

import { type CheerioAPI, load } from "cheerio/slim";
import { isAsBuilt } from "../html/syntax/built.ts";
import { parseDom } from "../html/tree/dom.ts";
import { parseXml } from "../html/tree/xml.ts";
import { once } from "../memoize.ts";
import { isXhtml } from "../web/charset.ts";
import type { Document } from "../web/types.ts";

function parse(document: Document, text: string): CheerioAPI {
  const type = document.contentType?.split(";")[0] ?? "";
  if (/[/+]xml\s*$/i.test(type) && !/html/i.test(type)) return load(parseXml(text), { xml: true });
  const { root, warning } = parseDom(text, { xml: isXhtml(document), asBuilt: isAsBuilt(text) });
  if (warning) throw new Error(`the page could not be parsed whole: ${warning}`);
  // Otherwise `html()` would write every letter beyond ASCII as an entity.
  return load(root, { xml: { xmlMode: false, encodeEntities: "utf8" } });
}

export function lazyDollar(document: Document, text: () => string): CheerioAPI {
  const $ = once(() => parse(document, text()));
  return new Proxy((() => {}) as unknown as CheerioAPI, {
    apply: (_, self, args) => Reflect.apply($(), self, args),
    get: (_, name) => Reflect.get($(), name),
  });
}
