// The file that a document's thread runs. Both builds put it beside their other bundles.
import { messageOf } from "../../errors.ts";
import { type Format, Unconvertible } from "../../markdown/documents/formats.ts";
import type { Converted } from "../../markdown/markdown.ts";
import type { Document } from "../../web/types.ts";

export interface DocumentJob {
  format: Exclude<Format, "html">;
  document: Omit<Document, "body"> & { body: Uint8Array };
  encoding?: string;
}

/** An error loses its class on the way out of a thread. */
export type DocumentReply = Converted | { why: Unconvertible["why"]; detail: string };

async function convert({ format, document: sent, encoding }: DocumentJob): Promise<Converted> {
  const document = { ...sent, body: Buffer.from(sent.body.buffer, sent.body.byteOffset, sent.body.byteLength) };
  if (format === "pdf") return (await import("../../markdown/documents/pdf.ts")).pdfToMarkdown(document);
  if (format === "docx") return (await import("../../markdown/documents/docx.ts")).docxToMarkdown(document);
  const { markdownFile, textToMarkdown } = await import("../../markdown/documents/text.ts");
  return (format === "text" ? textToMarkdown : markdownFile)(document, encoding);
}

export default function doDocumentJob(job: DocumentJob): Promise<DocumentReply> {
  return convert(job).catch((error) => ({
    why: error instanceof Unconvertible ? error.why : "broken",
    detail: messageOf(error),
  }));
}
