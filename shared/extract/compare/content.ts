// What `compare` judges a body by: all that a reader sees of an HTML page or a document, or the values of JSON and XML.
import type { ParentNode } from "domhandler";
import { formatOf, mediaTypeOf } from "../../markdown/documents/formats.ts";
import { toMarkdown } from "../../markdown/markdown.ts";
import { parseJson } from "../../spec/json.ts";
import { Unreadable } from "../../spec/unreadable.ts";
import { decodeText } from "../../web/charset.ts";
import type { Document } from "../../web/types.ts";
import { canonicalUrl, paramDropper } from "../../web/url.ts";
import { visibleText } from "./visible.ts";

export interface Content {
  title?: string;
  /** Markdown; JSON or XML with a value on each line and its keys in order; or the digest of a PDF or docx. */
  text: string;
  /** Of HTML. It has what Markdown leaves out, such as buttons and all that lies beside the main content. */
  visible?: string;
  /** `wording` is there once its whole text has been read. */
  pdf?: { producer: string; pictures: string; wording?: string };
}

export interface ContentOptions {
  ignore?: string[];
  ignoreParams?: string[];
  encoding?: string;
}

function sortedJson(value: unknown, indent: string): string {
  if (typeof value !== "object" || value === null)
    return typeof value === "bigint" ? `${value}` : JSON.stringify(value);
  const inner = `${indent}  `;
  const lines = Array.isArray(value)
    ? value.map((entry) => sortedJson(entry, inner))
    : Object.entries(value)
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .map(([key, entry]) => `${JSON.stringify(key)}: ${sortedJson(entry, inner)}`);
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  return lines.length ? `${open}\n${inner}${lines.join(`,\n${inner}`)}\n${indent}${close}` : `${open}${close}`;
}

/** Many APIs send their JSON as text or as HTML. */
function jsonIn(document: Document, encoding: string | undefined): string | undefined {
  const type = mediaTypeOf(document.contentType);
  const looksLikeIt = /^(?:text\/|$)/.test(type) && /^\s*[{[]/.test(document.body.toString("utf8", 0, 64));
  if (!/[/+]json$/.test(type) && !looksLikeIt) return undefined;
  try {
    return `${sortedJson(parseJson(decodeText(document, encoding).text), "")}\n`;
  } catch {
    return undefined;
  }
}

/** A session id or a form's token in each link is no change of the page. */
const TOKEN_PARAMS = ["*nonce", "*csrf*", "sectok"];
/** The query of such an address is made anew for each visit. */
const ONE_OFF = /captcha|\b(?:log|sign)[-_]?(?:out|off)\b/i;
/** The number of one of several hosts that serve the same files, as in `1.gravatar.com` or `img2.shop.example`. */
const SHARD = /^((?:https?:)?\/\/(?:[is]|im(?:g|ages?)|cdn|static|assets?|media)?-?)\d{1,2}(?=(?:\.[a-z][\w-]*){2})/i;

/** An address without what differs from one visit to the next. */
const steady = (url: string): string => (ONE_OFF.test(url) ? url.replace(/\?.*/, "") : url).replace(SHARD, "$1");

/** Feeds are often sent as text or as HTML too. */
function isXml(document: Document): boolean {
  const [type, start] = [mediaTypeOf(document.contentType), document.body.toString("utf8", 0, 1024)];
  if (/^\s*(?:<\?[^>]*>\s*)*<(?:rss|feed|rdf:RDF|urlset|sitemapindex)\b/.test(start)) return true;
  return /[/+]xml$/.test(type) && /^\s*<|^\uFFFD{2}/.test(start) && formatOf(document) !== "html";
}

async function xmlContent(document: Document, { ignore, encoding }: ContentOptions): Promise<Content | undefined> {
  try {
    return { text: (await import("./xml.ts")).xmlLines(decodeText(document, encoding).text, ignore) };
  } catch (error) {
    // Such as a very long sitemap. Where there is nothing to ignore, its bytes judge nearly as well.
    if (error instanceof Unreadable && !ignore) return undefined;
    throw error;
  }
}

async function documentContent({ body }: Document, format: "pdf" | "docx"): Promise<Content | undefined> {
  if (format === "docx") {
    const text = (await import("./docx.ts")).docxDigest(body);
    return text === undefined ? undefined : { text };
  }
  const drawn = (await import("./pdf.ts")).drawnBy(body);
  return drawn && { text: drawn.digest, pdf: drawn };
}

/** Undefined for a body that only its bytes can judge. */
export async function contentOf(document: Document, options: ContentOptions): Promise<Content | undefined> {
  const { ignore, ignoreParams = [], encoding } = options;
  const json = jsonIn(document, encoding);
  if (json !== undefined) return { text: json };
  if (isXml(document)) return xmlContent(document, options);
  const format = formatOf(document);
  if (format === "pdf" || format === "docx") return documentContent(document, format);
  if (format !== "html") return undefined;
  const drop = paramDropper([...ignoreParams, ...TOKEN_PARAMS]);
  let visible = "";
  const inspect = (root: ParentNode, base: string): void => {
    visible = visibleText(root, (href) => {
      const url = canonicalUrl(steady(href), base, true);
      return url ? drop(url) : steady(href);
    });
  };
  const { title, markdown, warning } = await toMarkdown(document, { remove: ignore, encoding }, inspect);
  // The change may lie in the part that was not read.
  if (warning) throw new Error(warning);
  return { title, text: markdown.replace(/(?<=\]\()https?:(?:\\.|[^\s()\\])+/g, (url) => steady(drop(url))), visible };
}
