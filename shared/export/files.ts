import { gzipSync } from "node:zlib";
import { extension, lookup } from "mime-types";
import type { Results, StoredPage } from "../crawl/read/results.ts";
import { firstKey, rowKey } from "../crawl/stored/keys.ts";
import { requestRules } from "../spec/rules.ts";
import type { Spec } from "../spec/types.ts";
import { isHtml } from "../web/charset.ts";
import { dispositionName, sniffFile } from "../web/file-types.ts";
import { startsGzip } from "../web/gunzip.ts";
import type { Document } from "../web/types.ts";
import { isContent, responsesOf } from "./common/bodies.ts";
import { partsOfUrl, splitExtension } from "./common/names.ts";
import type { NamedFile } from "./disk/folder.ts";

/** The extensions of what makes an answer, and not of what it holds. */
const PROGRAM = /^\.(?:php\d?|aspx?|ashx|jsp|cgi|cfm|do|action|s?html?)$/i;
/** What each gzipped name is called once it is unpacked. */
const GZIPPED = /\.(?:gz|tgz|svgz)$/i;
const UNPACKED: Record<string, string> = { ".gz": "", ".tgz": ".tar", ".svgz": ".svg" };

/** Keeps a name's own extension, and adds the type's where there is none or the file would not open without. */
export function extensionFor(own: string, usual: string | false | undefined, addsToProgram = false): string {
  if (!usual || usual === "bin") return own;
  const isImage = (name: string): boolean => /^image\//.test(lookup(name) || "");
  const misleads = (isImage(usual) && !isImage(own)) || (addsToProgram && PROGRAM.test(own));
  return !own || misleads ? `${own}.${usual}` : own;
}

function partsOf(url: string, { contentType = "", headers = [], body }: Document): string[] {
  const isMislabelled = /^text\/html/i.test(contentType);
  const usual = isMislabelled ? sniffFile(body) : extension(contentType);
  const parts = partsOfUrl(url, (own) => extensionFor(own, usual, isMislabelled));
  const given = dispositionName(headers);
  const [stem, own] = splitExtension(given ?? "");
  const name = given ? stem + extensionFor(own, usual) : (parts.at(-1) as string);
  // Content-Encoding was undone when it was fetched.
  const fitting = startsGzip(body) ? name : name.replace(GZIPPED, (packed) => UNPACKED[packed.toLowerCase()] ?? "");
  return [...parts.slice(0, -1), fitting];
}

/** Tells the answers that were fetched for their items. A row's key is all that is stored of its rule. */
function itemSources(spec: Spec): (page: StoredPage) => boolean {
  const rules = [...requestRules(spec)].filter(({ rule }) => rule.items);
  const suffixesOfGets = new Set(rules.map(({ place }) => rowKey("", { place })));
  const others = rules.filter(({ rule }) => rule.method);
  return ({ key, record: { url, method, requestBody: body } }) =>
    method
      ? others.some(({ place }) => rowKey(url, { place, method, body }) === firstKey(key))
      : suffixesOfGets.has(firstKey(key).slice(url.length));
}

/** What a request saved by name, each image, and each other answer that is neither HTML nor a source of items. */
export async function* namedFiles(results: Results, wanted: (page: StoredPage) => boolean): AsyncGenerator<NamedFile> {
  const isItemSource = itemSources(results.spec);
  const isFirstFormat = results.crawl.v === 1;
  const candidate = (page: StoredPage): boolean => {
    const { sha256, saveAs, charset } = page.record;
    if (!sha256 || !wanted(page)) return false;
    if (saveAs || page.role === "image" || page.role === "asset") return true;
    // Only HTML has a charset, except in format 1, where any file that was labelled as HTML has one.
    return isContent(page) && (charset === undefined || isFirstFormat) && !isItemSource(page);
  };
  for await (const { page, document } of responsesOf(results, candidate, { served: true })) {
    const { saveAs, url } = page.record;
    if (!saveAs && isHtml(document)) continue;
    const parts = saveAs?.split("/") ?? partsOf(url, document);
    // A name that is fixed gets the bytes that it promises.
    const isUnpacked = GZIPPED.test(parts.at(-1) ?? "") && !startsGzip(document.body);
    yield { parts, key: page.key, data: isUnpacked ? gzipSync(document.body) : document.body };
  }
}
