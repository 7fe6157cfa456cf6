import { extension, lookup } from "mime-types";
import type { Results, StoredPage } from "../crawl/read/results.ts";
import { rowKey } from "../crawl/stored/keys.ts";
import { requestRules } from "../spec/rules.ts";
import type { Spec } from "../spec/types.ts";
import { isHtml } from "../web/charset.ts";
import { isContent, responsesOf } from "./bodies.ts";
import type { NamedFile } from "./disk/folder.ts";
import { partsOfUrl } from "./names.ts";

/** Keeps the URL's own extension, and adds the type's where there is none or an image would not open without. */
function extensionFor(own: string, contentType = ""): string {
  const usual = extension(contentType);
  if (!usual || usual === "bin") return own;
  const misleads = /^image\//i.test(contentType) && !/^image\//.test(lookup(own) || "");
  return !own || misleads ? `${own}.${usual}` : own;
}

/** Tells the answers that were fetched for their items. A row's key is all that is stored of its rule. */
function itemSources(spec: Spec): (page: StoredPage) => boolean {
  const rules = [...requestRules(spec)].filter(({ rule }) => rule.items);
  const suffixesOfGets = new Set(rules.map(({ place }) => rowKey("", { place })));
  const others = rules.filter(({ rule }) => rule.method);
  return ({ key, record: { url, method, requestBody: body } }) =>
    method
      ? others.some(({ place }) => rowKey(url, { place, method, body }) === key)
      : suffixesOfGets.has(key.slice(url.length));
}

/** What a request saved by name, each image, and each other answer that is neither HTML nor a source of items. */
export async function* namedFiles(results: Results, wanted: (page: StoredPage) => boolean): AsyncGenerator<NamedFile> {
  const isItemSource = itemSources(results.spec);
  const candidate = (page: StoredPage): boolean => {
    const { sha256, saveAs, contentType = "" } = page.record;
    if (!sha256 || !wanted(page)) return false;
    if (saveAs || page.role === "image" || page.role === "asset") return true;
    return isContent(page) && !/^text\/html/i.test(contentType) && !isItemSource(page);
  };
  for await (const { page, document } of responsesOf(results, candidate, { served: true })) {
    const { saveAs, url } = page.record;
    if (!saveAs && isHtml(document)) continue;
    const parts = saveAs?.split("/") ?? partsOfUrl(url, (own) => extensionFor(own, document.contentType));
    yield { parts, key: page.key, data: document.body };
  }
}
