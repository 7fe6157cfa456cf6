// Node's own TextDecoder departs from the Encoding Standard for GBK, Big5, EUC-KR and windows-1252.
// This one follows it, and unpacks a charset's table only when a page needs it.
import { isUtf8 } from "node:buffer";
import { getBOMEncoding, legacyHookDecode, normalizeEncoding } from "@exodus/bytes/encoding.js";
import { memoize } from "../memoize.ts";
import { isSentAsFile, sniffFile } from "./file-types.ts";
import { guessCharset } from "./guess-charset.ts";
import { Tags } from "./tags.ts";
import type { Document } from "./types.ts";

/** How far into a page a `meta` may declare its charset. Inline styles and scripts often come first. */
export const MAX_META_OFFSET = 1 << 20;
/** How much of a body a browser looks at before it parses. */
const PRESCAN_BYTES = 1024;

const UNKNOWN_TYPES = new Set(["", "unknown/unknown", "application/unknown", "*/*"]);
const HTML_START =
  /^\s*(?:<\?xml[^>]*>\s*(?=<!doctype html|<html))?<(?:!--|(?:!doctype\s+html|html|head|body|title|meta|link|base|script|style|iframe|frameset|h1|div|font|table|a|b|br|p)[\s/>])/i;
const HEADER_CHARSET = /;\s*charset\s*=\s*["']?([^\s"';,]+)/i;
const META_CHARSET = /charset\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"';][^\s;]*))?/i;
const XML_ENCODING = /^\s*<\?xml[^>]*?encoding\s*=\s*["']([^"'>]*)["']/;

/** The standard's name for a charset label, in lower case: `gbk` for `GB2312`. */
export const encodingOf = (label: string): string | undefined => (label && normalizeEncoding(label)) || undefined;

/** A BOM is dropped, and malformed bytes become U+FFFD. */
export function decodeBytes(bytes: Buffer, charset: string): string {
  const bom = bomLength(bytes);
  // Node's own UTF-8 follows the standard, and costs a tenth for a short text.
  return charset === "utf-8" && !bom ? bytes.toString() : legacyHookDecode(bytes.subarray(bom), charset);
}

function bomLength(bytes: Buffer): number {
  const bom = getBOMEncoding(bytes);
  return bom === "utf-8" ? 3 : bom ? 2 : 0;
}

const essenceOf = memoize((contentType) => {
  const type = (contentType.split(/[;,]/, 1)[0] ?? "").trim().toLowerCase();
  return type.includes("/") ? (type.split(/\s/, 1)[0] ?? "") : "";
});

const mediaType = ({ contentType = "" }: Document): string => essenceOf(contentType);

export const isXhtml = (document: Document): boolean => mediaType(document) === "application/xhtml+xml";

/** By the content type, or by the first bytes where the server gave none or may have given a script's default. */
export function isHtml(document: Document): boolean {
  const type = mediaType(document);
  if (!UNKNOWN_TYPES.has(type)) {
    if (type !== "text/html") return isXhtml(document);
    if (!isSentAsFile(document.headers)) return sniffFile(document.body) === undefined;
  }
  const start = document.body.subarray(0, PRESCAN_BYTES);
  return HTML_START.test(legacyHookDecode(start, "windows-1252"));
}

/** A declaration that could be read as ASCII is not in UTF-16, whatever it says. */
function declared(label: string | undefined): string | undefined {
  const charset = label === undefined ? undefined : encodingOf(label);
  if (charset === "x-user-defined") return "windows-1252";
  return charset?.startsWith("utf-16") ? "utf-8" : charset;
}

function metaCharset(markup: string, { skipScripts }: { skipScripts: boolean }): string | undefined {
  if (!/charset/i.test(markup)) return undefined;
  for (const tags = new Tags(markup); tags.next(); ) {
    if (tags.closing) continue;
    if (tags.name === "meta") {
      const attributes = tags.attributes();
      const isPragma = attributes.get("http-equiv")?.toLowerCase() === "content-type";
      const label = isPragma ? META_CHARSET.exec(attributes.get("content") ?? "") : null;
      const charset = declared(attributes.get("charset")) ?? declared(label?.[1] ?? label?.[2] ?? label?.[3]);
      if (charset) return charset;
    } else if (skipScripts) tags.rawText();
  }
  return undefined;
}

function charsetInBody(document: Document): string | undefined {
  const start = document.body.toString("latin1", 0, PRESCAN_BYTES);
  if (start.startsWith("<\0?\0")) return "utf-16le";
  if (start.startsWith("\0<\0?")) return "utf-16be";
  const xml = declared(XML_ENCODING.exec(start)?.[1]);
  if (!isHtml(document) || (xml && isXhtml(document))) return xml;
  // As in a browser, a `meta` inside an early script counts only if there is no real one.
  return (
    metaCharset(start, { skipScripts: true }) ??
    metaCharset(document.body.toString("latin1", 0, MAX_META_OFFSET), { skipScripts: true }) ??
    metaCharset(start, { skipScripts: false }) ??
    xml
  );
}

/** What the BOM, else the header, else the body itself says. */
export function declaredCharset(document: Document): string | undefined {
  const label = HEADER_CHARSET.exec(document.contentType ?? "")?.[1];
  return getBOMEncoding(document.body) ?? encodingOf(label ?? "") ?? charsetInBody(document);
}

/** The user's `override`, else what is declared, else UTF-8 if the bytes are valid in it, else a guess. */
export function charsetOf(document: Document, override?: string): string {
  const { body } = document;
  const forced = encodingOf(override ?? "");
  const bom = getBOMEncoding(body);
  // A BOM beats even the user, unless it is false: templates put UTF-8's before pages in other charsets.
  if (forced && (!bom || (bom === "utf-8" && !isUtf8(body)))) return forced;
  return declaredCharset(document) ?? (isUtf8(body) ? "utf-8" : (encodingOf(guessCharset(body)) as string));
}

export function decodeText(document: Document, override?: string): { text: string; charset: string } {
  const charset = charsetOf(document, override);
  return { text: decodeBytes(document.body, charset), charset };
}
