// The Markdown of a file that is not HTML. Each format's library is loaded only for a file of that format.
import { messageOf } from "../errors.ts";
import { type Format, Unconvertible } from "../markdown/documents/formats.ts";
import type { Converted } from "../markdown/markdown.ts";
import type { Document } from "../web/types.ts";

export interface DocumentJob {
  format: Exclude<Format, "html">;
  document: Document;
  encoding?: string;
}

async function convert({ format, document, encoding }: DocumentJob): Promise<Converted> {
  if (format === "pdf") return (await import("../markdown/documents/pdf/pdf.ts")).pdfToMarkdown(document);
  if (format === "docx") return (await import("../markdown/documents/docx/docx.ts")).docxToMarkdown(document);
  const { markdownFile, textToMarkdown } = await import("../markdown/documents/text.ts");
  return (format === "text" ? textToMarkdown : markdownFile)(document, encoding);
}

/** A failure is given as a value, because an error loses its class on the way out of a thread. */
export function convertDocument(job: DocumentJob): Promise<Converted | { why: Unconvertible["why"]; detail: string }> {
  return convert(job).catch((error) => ({
    why: error instanceof Unconvertible ? error.why : "broken",
    detail: messageOf(error),
  }));
}
