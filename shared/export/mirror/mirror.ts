// A copy of a crawl that works from the disk. Every file gets its name first, so that links can be written to it.
import { isAscii, isUtf8 } from "node:buffer";
import type { Stats } from "node:fs";
import { lstat, readFile } from "node:fs/promises";
import path from "node:path";
import { extension, lookup } from "mime-types";
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import { MAX_REDIRECTS } from "../../crawl/rules/offers.ts";
import { type NameOption, StoreError } from "../../errors.ts";
import { Page } from "../../html/page.ts";
import { isScript, moduleUrls } from "../../html/scan/modules.ts";
import { decodeStyleSheet, isStyleSheet } from "../../html/scan/style.ts";
import { withEncodedQuery } from "../../html/syntax/references.ts";
import { withoutViews } from "../../html/syntax/views.ts";
import { decodeText, isHtml } from "../../web/charset.ts";
import { canonicalUrl, isRouteAt, paramDropper } from "../../web/url.ts";
import { hasOwnBody, responsesOf, type StoredResponse } from "../common/bodies.ts";
import { partsOfUrl } from "../common/names.ts";
import { type Folder, type FolderOptions, type NamedFile, type Place, withFolder } from "../disk/folder.ts";
import { hasManifest } from "../disk/manifest.ts";
import { type Relink, rewriteModules, rewritePage, rewriteStyle } from "./rewrite.ts";
import { withShadowTrees } from "./shadows.ts";

export interface MirrorOptions extends FolderOptions {
  named: NameOption;
  beforeReplacing(): Promise<void>;
  wanted(page: StoredPage): boolean;
  notice(text: string): void;
}

const MAX_ENTRANCE_BYTES = 2 ** 14;

const isCopied = ({ role, record }: StoredPage): boolean =>
  hasOwnBody(record) && record.method === undefined && role !== "sitemap";

/** From the disk a browser knows a file's type only by its name. */
function extensionFor(own: string, { record: { contentType = "", charset } }: StoredPage): string {
  const type = contentType.split(";", 1)[0]?.trim().toLowerCase() ?? "";
  // Only a page has a charset on its record.
  if (charset && type !== "application/xhtml+xml") return /^\.html?$/i.test(own) ? own : `${own}.html`;
  const usual = isScript({ contentType }) ? "js" : extension(type);
  const fits = extension(lookup(own) || "") === usual || (usual === "js" && /^\.m?js$/i.test(own));
  const matters = !own || /^(?:css|js|svg|xhtml)$/.test(usual || "") || /^\.(?:x?html?|php|aspx?|jsp)$/i.test(own);
  return usual && usual !== "bin" && matters && !fits ? `${own}.${usual}` : own;
}

/** The file of each stored URL, and of each URL that redirects to one. */
async function nameFiles(
  results: Results,
  folder: Folder,
  isEarlier: NamedFile["isEarlier"],
): Promise<Map<string, Place>> {
  const files = new Map<string, Place>();
  const redirects = new Map<string, string>();
  for await (const page of results.pages()) {
    const { url, outcome, location, method } = page.record;
    if (outcome === "redirect" && location && !method) redirects.set(url, location);
    if (!isCopied(page) || files.has(url)) continue;
    const parts = partsOfUrl(url, (own) => extensionFor(own, page));
    files.set(url, await folder.place({ parts, key: page.key, title: page.record.title, isEarlier }));
  }
  for (const url of redirects.keys()) {
    let end: string | undefined = url;
    for (let hops = 0; end && !files.has(end) && hops <= MAX_REDIRECTS; hops++) end = redirects.get(end);
    const file = end && files.get(end);
    if (file) files.set(url, file);
  }
  return files;
}

const escaped = (name: string): string =>
  encodeURIComponent(name).replace(/['()]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);

/** Both paths begin with the same root, so they need none of the resolving that makes `path.relative` slow. */
function relativeUrl(from: string, to: string): string {
  const [folders, parts] = [from.split(path.sep).slice(0, -1), to.split(path.sep)];
  let shared = 0;
  while (shared < folders.length && folders[shared] === parts[shared]) shared++;
  return "../".repeat(folders.length - shared) + parts.slice(shared).map(escaped).join("/");
}

/** No header tells the charset from the disk, and a byte order mark beats whatever the text declares. */
function marked(text: string | Buffer): Buffer {
  const bytes = typeof text === "string" ? Buffer.from(text) : text;
  return isAscii(bytes) ? bytes : Buffer.concat([Buffer.from("\ufeff"), bytes]);
}

type FileOf = (url: string) => string | undefined;

function relinker(file: string, fileOf: FileOf, from: Pick<Page, "base" | "charset">): Relink {
  /** The file that it leads to, if it is stored, and how the copy is to write it. */
  function resolve(href: string): { target?: string; text: string } | undefined {
    const url = canonicalUrl(withEncodedQuery(href, from.charset), from.base, true);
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
    const [bare, hash] = mark < 0 ? [href, ""] : [href.slice(0, mark + 1), href.slice(mark).trimEnd()];
    if (!known.has(bare)) known.set(bare, resolve(bare));
    const found = known.get(bare);
    if (!found) return href;
    return found.target === file && hash ? hash : found.text + hash;
  };
}

function copyOf(
  { page, document }: StoredResponse,
  file: string,
  fileOf: FileOf,
  encoding: string | undefined,
): Buffer {
  const plain = { base: document.url, charset: "utf-8" };
  if (isStyleSheet(document)) {
    const css = decodeStyleSheet(document).replace(/^@charset "[\w-]+";/, '@charset "utf-8";');
    return marked(rewriteStyle(css, relinker(file, fileOf, plain)));
  }
  if (isHtml(document)) {
    const [served, { rendered }] = [new Page(document, encoding), page.record];
    const copy = rewritePage(served, relinker(file, fileOf, served), rendered);
    return marked(rendered ? withShadowTrees(withoutViews(copy.toString())) : copy);
  }
  if (!isScript(document)) return document.body;
  // A script takes its page's charset, which may just have changed.
  const { text } = decodeText(document, isUtf8(document.body) ? "utf-8" : encoding);
  return marked(rewriteModules(text, moduleUrls(text), relinker(file, fileOf, plain)));
}

const entrance = (href: string): string =>
  `<!doctype html>\n<meta charset="utf-8">\n<meta http-equiv="refresh" content="0; url=${href}">\n` +
  `<title>Mirror</title>\n<a href="${href}">Open the copy</a>\n`;

/** The `index.html` of a mirror in this folder, if there is one. It is written after all the other files. */
async function entranceIn(root: string): Promise<Stats | undefined> {
  const file = path.join(root, "index.html");
  const found = await lstat(file).catch(() => undefined);
  const text = found?.isFile() && found.size < MAX_ENTRANCE_BYTES ? await readFile(file, "utf8") : "";
  return text === entrance(/<a href="([^"]*)"/.exec(text)?.[1] ?? "") ? found : undefined;
}

export const holdsMirror = async (root: string): Promise<boolean> =>
  hasManifest(root) || (await entranceIn(root)) !== undefined;

/** Returns how many files it wrote, not counting `index.html`. */
export function writeMirror(results: Results, root: string, options: MirrorOptions): Promise<number> {
  const { spec, crawl } = results;
  const { wanted, notice } = options;
  return withFolder(root, options, async (folder) => {
    // A mirror from before there were manifests is known by its entrance, and what has been edited by its later time.
    const earlier = hasManifest(root) ? undefined : await entranceIn(root);
    const isEarlier = (_: string, { mtimeMs }: Stats): boolean => earlier !== undefined && mtimeMs <= earlier.mtimeMs;
    const files = await nameFiles(results, folder, isEarlier);
    const index = await folder.place({ parts: ["index.html"], key: "", isEarlier });
    await options.beforeReplacing();
    const dropParams = paramDropper(spec.ignoreParams ?? []);
    const fileOf: FileOf = (url) => (files.get(url) ?? files.get(dropParams(url)))?.path;
    const [first = ""] = spec.seeds.map((seed) => (typeof seed === "string" ? seed : (canonicalUrl(seed.url) ?? "")));
    const [anyUrl] = files.keys();
    if (anyUrl === undefined) throw new StoreError(`the crawl "${crawl.id}" stored no page, so there is no mirror`);
    if (!files.has(first)) notice(`The first seed was not stored, so index.html leads to ${anyUrl}.`);
    if (!spec.assets)
      notice(`The crawl was made without ${options.named("assets")}, so the copy lacks its styles and scripts.`);

    const written = new Set<Place>();
    for await (const response of responsesOf(results, (page) => isCopied(page) && wanted(page))) {
      const file = files.get(response.document.url);
      // A running crawl may have recorded it since the names were given.
      if (!file || written.has(file)) continue;
      await folder.write(file, copyOf(response, file.path, fileOf, spec.encoding));
      written.add(file);
    }
    const start = (files.get(first) ?? files.get(anyUrl)) as Place;
    await folder.write(index, entrance(relativeUrl(index.path, start.path)));
    return written.size;
  });
}
