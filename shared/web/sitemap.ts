import { Readable } from "node:stream";
import { TextDecoder } from "@exodus/bytes/encoding.js";
import { declaredCharset } from "./charset.ts";
import { ByteSource, gunzip } from "./gunzip.ts";
import type { Document } from "./types.ts";
import { canonicalUrl, MAX_URL_LENGTH } from "./url.ts";

/** After decompression. The protocol allows 50 MB and 50,000 URLs, and real sitemaps overshoot both. */
export const MAX_SITEMAP_BYTES = 100 << 20;
export const MAX_SITEMAP_URLS = 250_000;
/** A sitemap with every extension is six elements deep. */
const MAX_SITEMAP_DEPTH = 64;
const CHUNK_BYTES = 1 << 16;
const START_BYTES = 1 << 14;
const MAX_GZIP_LAYERS = 2;

export interface Sitemap {
  urls: string[];
  /** What an index lists. */
  sitemaps: string[];
  /** Why only a part was read. */
  warning?: string;
}

type List = "urls" | "sitemaps";
type Found = (list: List, href: string) => void;

interface Reader {
  write(text: string): void;
  end(): void;
}

/** Thrown to stop reading, and to keep what was read. */
class Cut extends Error {}

/** The elements that hold an address, by their path from the root. */
const PLACES = new Map<string, List>([
  ["urlset url loc", "urls"],
  ["urlset sitemap loc", "sitemaps"],
  ["sitemapindex sitemap loc", "sitemaps"],
  ["sitemapindex url loc", "sitemaps"],
  ["rss channel item link", "urls"],
  ["feed entry link", "urls"],
]);

/** The first element's name, without its prefix. */
function rootOf(start: string): string | undefined {
  const rest = start.replace(/<!--.*?(?:-->|$)|<[?!][^>]*>?/gs, "");
  return /^\s*<(?:[\w.-]+:)?([\w.-]+)/.exec(rest)?.[1]?.toLowerCase();
}

async function xmlReader(found: Found): Promise<Reader> {
  const { Parser } = await import("htmlparser2");
  const path: string[] = [];
  let prefix = "";
  let list: List | undefined;
  let text = "";
  const parser = new Parser(
    {
      onopentag(name, { href, rel = "alternate" }) {
        if (path.length === MAX_SITEMAP_DEPTH)
          throw new Cut(`the sitemap is nested more than ${MAX_SITEMAP_DEPTH} deep`);
        // Only the root's prefix is dropped, so an `image:loc` stays what it is.
        if (path.length === 0) prefix = name.slice(0, name.indexOf(":") + 1);
        path.push(name.startsWith(prefix) ? name.slice(prefix.length) : name);
        list = PLACES.get(path.join(" "));
        text = rel === "alternate" ? (href ?? "") : "";
      },
      ontext(part) {
        if (list && text.length <= MAX_URL_LENGTH) text += text ? part : part.trimStart();
      },
      onclosetag() {
        if (list) found(list, text);
        list = undefined;
        path.pop();
      },
    },
    { xmlMode: true, lowerCaseTags: true },
  );
  return {
    write: (part) => parser.write(part),
    // The parser is not ended, since it would close a `loc` that holds half an address.
    end() {
      if (path.length > 0) throw new Cut("the sitemap is cut short");
    },
  };
}

function textReader(found: Found): Reader {
  let rest = "";
  const read = (line: string): void => {
    if (/^\s*https?:\/\//i.test(line)) found("urls", line);
  };
  return {
    write(text) {
      const lines = (rest + text).split(/[\r\n]+/);
      rest = (lines.pop() ?? "").slice(0, MAX_URL_LENGTH + 1);
      lines.forEach(read);
    },
    end: () => read(rest),
  };
}

async function readerFor(start: string, isNamed: boolean, found: Found): Promise<Reader | undefined> {
  const root = rootOf(start);
  if (root === "urlset" || root === "sitemapindex") return xmlReader(found);
  if (!isNamed) return undefined;
  if (root === "rss" || root === "feed") return xmlReader(found);
  return root === undefined && /^[ \t]*https?:\/\//im.test(start) ? textReader(found) : undefined;
}

const isGzip = (bytes: Buffer): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;

function* slices(body: Buffer): Generator<Buffer> {
  for (let at = 0; at < body.length; at += CHUNK_BYTES) yield body.subarray(at, at + CHUNK_BYTES);
}

/** The first chunk is long enough to tell the body's kind. A server may have gzipped a `.gz` again, and not said so. */
async function* chunksOf(body: Buffer): AsyncGenerator<Buffer> {
  if (!isGzip(body)) return yield* slices(body);
  let source = new ByteSource(Readable.from(slices(body)));
  try {
    for (let layer = 0; layer < MAX_GZIP_LAYERS && isGzip(await source.peek(2)); layer++) {
      source = new ByteSource(gunzip(source, CHUNK_BYTES));
    }
    await source.peek(START_BYTES);
    yield* source;
  } catch {
    // What came whole before the damage.
    const rest = await source.read(0);
    if (rest.length > 0) yield rest;
    throw new Cut("the sitemap's gzip is damaged or cut short");
  }
}

/**
 * The addresses in a sitemap, or undefined, after a look at its start, if the body is none.
 * With `text`, for a body that was named as a sitemap, a plain list or a feed counts too.
 */
export async function readSitemap(
  document: Document,
  options: { text: boolean; routes?: boolean },
): Promise<Sitemap | undefined> {
  const lists = { urls: new Set<string>(), sitemaps: new Set<string>() };
  let characters = 0;
  const found: Found = (list, href) => {
    const url = href.trim() && canonicalUrl(href.trim(), document.url, options.routes);
    if (!url || lists[list].has(url)) return;
    characters += url.length;
    if (lists.urls.size + lists.sitemaps.size === MAX_SITEMAP_URLS || characters > MAX_SITEMAP_BYTES) {
      throw new Cut(`only the first ${lists.urls.size + lists.sitemaps.size} URLs of the sitemap were read`);
    }
    lists[list].add(url);
  };

  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let reader: Reader | undefined;
  let bytes = 0;
  let warning: string | undefined;
  try {
    for await (const chunk of chunksOf(document.body)) {
      bytes += chunk.length;
      if (bytes > MAX_SITEMAP_BYTES)
        throw new Cut(`only the first ${MAX_SITEMAP_BYTES >> 20} MiB of the sitemap were read`);
      decoder ??= new TextDecoder(sitemapCharset(document.url, chunk));
      const text = decoder.decode(chunk, { stream: true });
      reader ??= await readerFor(text, options.text, found);
      if (!reader) return undefined;
      reader.write(text);
    }
    reader?.end();
  } catch (error) {
    if (!(error instanceof Cut)) throw error;
    warning = error.message;
  }
  if (!reader && !(warning && options.text)) return undefined;
  return { urls: [...lists.urls], sitemaps: [...lists.sitemaps], ...(warning && { warning }) };
}

/** The protocol says UTF-8, so only a BOM or an XML declaration can say otherwise, and a server's default cannot. */
function sitemapCharset(url: string, start: Buffer): string {
  const charset = declaredCharset({ url, contentType: "application/xml", body: start });
  return !charset || charset === "replacement" ? "utf-8" : charset;
}
