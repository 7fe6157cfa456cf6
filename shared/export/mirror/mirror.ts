// A copy of a crawl that works from the disk. Every file gets its name first, so that links can be written to it.
import type { Stats } from "node:fs";
import { lstat, readFile } from "node:fs/promises";
import path from "node:path";
import { extension, lookup } from "mime-types";
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import { MAX_REDIRECTS } from "../../crawl/rules/offers.ts";
import { type NameOption, StoreError } from "../../errors.ts";
import { holdsUrls } from "../../html/copy/copy.ts";
import { isScript } from "../../html/scan/modules.ts";
import { wrap } from "../../threads/parcel.ts";
import { shareMap } from "../../threads/shared-map.ts";
import { asBuffer } from "../../web/types.ts";
import { canonicalUrl } from "../../web/url.ts";
import { hasOwnBody, responsesOf, type StoredResponse, sideBySide } from "../common/bodies.ts";
import { partsOfUrl } from "../common/names.ts";
import { spread } from "../common/spread.ts";
import { type Folder, type FolderOptions, type NamedFile, type Place, withFolder } from "../disk/folder.ts";
import { hasManifest, namesBelow } from "../disk/manifest.ts";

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

/** Gives a file's address from the root. */
function addressesIn(root: string): (file: Place) => string {
  const nameOf = namesBelow(root);
  return (file) =>
    encodeURIComponent(nameOf(file.path))
      .replaceAll("%2F", "/")
      .replace(/['()]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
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
    const [first = ""] = spec.seeds.map((seed) => (typeof seed === "string" ? seed : (canonicalUrl(seed.url) ?? "")));
    const [anyUrl] = files.keys();
    if (anyUrl === undefined) throw new StoreError(`the crawl "${crawl.id}" stored no page, so there is no mirror`);
    if (!files.has(first)) notice(`The first seed was not stored, so index.html leads to ${anyUrl}.`);
    if (!spec.assets)
      notice(`The crawl was made without ${options.named("assets")}, so the copy lacks its styles and scripts.`);

    const addressOf = addressesIn(root);
    const settings = wrap({ ignoreParams: spec.ignoreParams, encoding: spec.encoding });
    const common = { files: shareMap(files, addressOf), settings };
    const copyOf = await spread(results, "copy");
    const written = new Set<Place>();
    async function copy({ page, document }: StoredResponse, signal: AbortSignal) {
      const file = files.get(document.url);
      // A running crawl may have recorded it since the names were given.
      if (!file || written.has(file)) return undefined;
      written.add(file);
      if (!holdsUrls(document)) return { file, data: document.body };
      const job = { document, rendered: page.record.rendered, ...common };
      return { file, data: asBuffer(await copyOf(job, document.body.length, signal)) };
    }
    const responses = responsesOf(results, (page) => isCopied(page) && wanted(page));
    for await (const copied of sideBySide(responses, copy)) if (copied) await folder.write(copied.file, copied.data);
    await folder.write(index, entrance(addressOf((files.get(first) ?? files.get(anyUrl)) as Place)));
    return written.size;
  });
}
