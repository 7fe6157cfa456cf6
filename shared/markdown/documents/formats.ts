// Which bodies have Markdown, and why a document may have none.
import { isHtml } from "../../web/charset.ts";
import type { Document } from "../../web/types.ts";

export type Format = "html" | "pdf" | "docx" | "markdown" | "text";

/** `why` goes on from "that is" or "that are". */
export class Unconvertible extends Error {
  readonly why: "scanned" | "locked" | "broken" | "unreadable" | "too large" | "too slow";

  constructor(why: Unconvertible["why"], detail: string) {
    super(detail);
    this.why = why;
  }
}

export const MEDIA_TYPES: Record<Format, string> = {
  html: "text/html",
  pdf: "application/pdf",
  docx: "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
  markdown: "text/markdown",
  text: "text/plain",
};

/** What servers call a file whose type they do not know. */
const VAGUE = /^(?:|\w+\/(?:x-)?(?:octet-stream|unknown|binary|(?:force-)?download)|\*\/\*)$/;

export const mediaTypeOf = (contentType = ""): string => (contentType.split(/[;,]/, 1)[0] ?? "").trim().toLowerCase();

const extensionOf = (url: string): string => /^[^?#]*\.(\w+)(?:$|[?#])/.exec(url)?.[1]?.toLowerCase() ?? "";

function declaredFormat(type: string, url: string): Format | undefined {
  const extension = extensionOf(url);
  if (/^(?:application|text)\/(?:x-)?pdf$/.test(type)) return "pdf";
  if (type === MEDIA_TYPES.docx) return "docx";
  if (/^text\/(?:x-(?:web-)?)?markdown$/.test(type)) return "markdown";
  const isVague = VAGUE.test(type);
  if ((isVague || /zip|msword/.test(type)) && extension === "docx") return "docx";
  if (!isVague && type !== "text/plain") return undefined;
  if (/^(?:md|markdown|mdx)$/.test(extension) || /\/llms(?:-full)?\.txt$/.test(url)) return "markdown";
  return !isVague || extension === "txt" ? "text" : undefined;
}

/** False where the type alone shows that the body need not be read. */
export function mayHaveMarkdown({ url, contentType }: Pick<Document, "url" | "contentType">): boolean {
  const type = mediaTypeOf(contentType);
  return type.includes("html") || !type.includes("/") || VAGUE.test(type) || declaredFormat(type, url) !== undefined;
}

export function formatOf(document: Document): Format | undefined {
  const { url, contentType, body } = document;
  if (body.toString("latin1", 0, 5) === "%PDF-") return "pdf";
  if (isHtml(document)) return "html";
  const type = mediaTypeOf(contentType);
  // A download script names no file in its URL. A zip lists its parts at its end.
  const isWord = (VAGUE.test(type) || type === "text/html") && body.subarray(-65_536).includes("word/document.xml");
  return isWord ? "docx" : declaredFormat(type, url);
}
