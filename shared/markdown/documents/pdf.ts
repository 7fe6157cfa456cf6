// Reads a PDF's text as lines, each with its place and size.
import { getDocumentProxy } from "unpdf";
import { messageOf } from "../../errors.ts";
import { cleanTitle } from "../../html/syntax/title.ts";
import type { Document } from "../../web/types.ts";
import { counted } from "../../words.ts";
import { descriptionOf, isoDate, languageTag } from "../blocks/metadata.ts";
import { printable } from "../blocks/nodes.ts";
import { writeBlocks } from "../blocks/write.ts";
import type { Converted } from "../markdown.ts";
import { Unconvertible } from "./formats.ts";
import { blocksOfPages, type TextLine } from "./layout.ts";

const MAX_PDF_PAGES = 5000;

const WIDE = /[\u3000-\u30ff\u3400-\u9fff\uac00-\ud7af\uff00-\uffef]/g;

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

async function linesOf(pdf: Pdf, number: number): Promise<TextLine[]> {
  const page = await pdf.getPage(number);
  const { items, styles } = await page.getTextContent();
  page.cleanup();
  const lines: TextLine[] = [];
  let [line, longest, spaced]: [TextLine | undefined, number, boolean] = [undefined, 0, false];
  for (const item of items) {
    if (!("str" in item)) continue;
    const text = printable(item.str);
    if (!text.trim()) {
      spaced ||= text !== "" || item.hasEOL;
      continue;
    }
    const [a, b, c, d, e, f] = item.transform;
    // Measured along the text's own direction, so that a page on its side reads the same.
    const scale = Math.hypot(a, b) || 1;
    const [left, y, size] = [(e * a + f * b) / scale, (f * a - e * b) / scale, Math.hypot(c, d)];
    const isFixed = styles[item.fontName]?.fontFamily === "monospace";
    if (!line || Math.abs(y - line.y) > Math.max(size, line.size) * 0.6) {
      line = { text: "", left, right: left, y, size, isFixed, hasColumns: false };
      lines.push(line);
      longest = 0;
    } else {
      const gap = left - line.right;
      const isRaised = y - line.y > line.size * 0.2 && size < line.size * 0.85;
      line.hasColumns ||= gap > size * 2;
      if (isFixed && line.isFixed) line.text += " ".repeat(Math.min(80, Math.max(0, Math.round(gap / (size * 0.6)))));
      else if (spaced || gap > size * 0.25) line.text += " ";
      else if (isRaised && /^[-−]?\d+$/.test(text)) line.text += "^";
    }
    line.text += text;
    line.right = left + item.width;
    line.isFixed &&= isFixed;
    if (text.length > longest) [longest, line.size, line.y] = [text.length, size, y];
    spaced = item.hasEOL;
  }
  // Every font for Chinese and Japanese has a fixed width.
  for (const one of lines) one.isFixed &&= (one.text.match(WIDE)?.length ?? 0) * 2 < one.text.length;
  return lines;
}

async function metadataOf(pdf: Pdf): Promise<Omit<Converted, "markdown">> {
  const info = (await pdf.getMetadata().catch(() => undefined))?.info as Record<string, unknown> | undefined;
  const field = (name: string): string | undefined => (typeof info?.[name] === "string" ? info[name] : undefined);
  return {
    title: cleanTitle(field("Title") ?? ""),
    description: descriptionOf(field("Subject")),
    language: languageTag(field("Language")),
    published: isoDate(/\d{8}/.exec(field("CreationDate") ?? "")?.[0]),
  };
}

export async function pdfToMarkdown({ body }: Document): Promise<Converted> {
  // PDF.js passes in silence over the text of a font whose character map it cannot get, and none is shipped.
  let unmapped: string | undefined;
  class BinaryDataFactory {
    async fetch({ kind, filename }: { kind: string; filename: string }): Promise<never> {
      if (kind === "cMapUrl") unmapped ??= `needs the character map ${filename.replace(/\.bcmap$/, "")}`;
      throw new Error(`${filename} is not shipped`);
    }
  }
  const options = { verbosity: 0, useSystemFonts: false, BinaryDataFactory };
  const pdf = await getDocumentProxy(new Uint8Array(body), options).catch((error) => {
    if (error?.name === "PasswordException") throw new Unconvertible("locked", "it needs a password");
    throw new Unconvertible("broken", messageOf(error));
  });
  try {
    const pages: TextLine[][] = [];
    let damage: string | undefined;
    for (let number = 1; number <= Math.min(pdf.numPages, MAX_PDF_PAGES); number++) {
      const lines = await linesOf(pdf, number).catch((error) => {
        damage ??= messageOf(error);
        return [];
      });
      pages.push(lines);
    }
    const blank = pages.filter((lines) => lines.length === 0).length;
    if (blank === pages.length) {
      if (unmapped) throw new Unconvertible("unreadable", `its text ${unmapped}`);
      throw damage ? new Unconvertible("broken", damage) : new Unconvertible("scanned", "it has no text to read");
    }
    const warnings = [
      pdf.numPages > MAX_PDF_PAGES && `only the first ${MAX_PDF_PAGES} pages were read`,
      unmapped && `some of its text ${unmapped}, and may be missing`,
      // A book has a few blank pages.
      (damage || blank > pages.length / 5) && `${blank} of ${counted(pages.length, "page")} gave no text`,
    ];
    const blocks = blocksOfPages(pages);
    const metadata = await metadataOf(pdf);
    const [first] = blocks[0]?.type === "heading" ? blocks[0].children : [];
    return {
      ...metadata,
      title: metadata.title ?? (first?.type === "text" ? cleanTitle(first.value) : undefined),
      markdown: writeBlocks(blocks),
      warning: warnings.filter(Boolean).join("; ") || undefined,
    };
  } finally {
    await pdf.loadingTask.destroy();
  }
}
