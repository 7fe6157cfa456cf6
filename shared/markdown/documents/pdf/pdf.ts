// Reads a PDF's text as lines, each with its place and size.
import { getDocumentProxy } from "unpdf";
import { messageOf } from "../../../errors.ts";
import { cleanTitle } from "../../../html/syntax/title.ts";
import type { Document } from "../../../web/types.ts";
import { counted } from "../../../words.ts";
import { descriptionOf, isoDate, languageTag } from "../../blocks/metadata.ts";
import { printable } from "../../blocks/nodes.ts";
import { writeBlocks } from "../../blocks/write.ts";
import type { Converted } from "../../markdown.ts";
import { Unconvertible } from "../formats.ts";
import { type Annotation, annotate, isSeen } from "./annotations.ts";
import { characterMap } from "./character-maps.ts";
import { blocksOfPages } from "./layout.ts";
import { along, linesOf, type Piece, type TextLine } from "./lines.ts";
import { TELLS_ALL, watching } from "./watch.ts";

const MAX_PDF_PAGES = 5000;
const MAX_NAMED_PAGES = 10;
/** PDF.js's numbers for kinds of annotation. */
const [LINK, FREE_TEXT, WIDGET] = [2, 3, 20];

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
type Info = Record<string, unknown> | undefined;

/** By the page's index. Asking each page instead would read its text a second time, for every page with a link. */
async function annotationsOf(pdf: Pdf): Promise<Map<number, Annotation[]>> {
  const beyond = Array.from({ length: pdf.numPages - MAX_PDF_PAGES }, (_, at) => MAX_PDF_PAGES + at);
  const all = (await pdf.getAnnotationsByType(new Set([LINK, FREE_TEXT, WIDGET]), new Set(beyond))) as
    | Annotation[]
    | null;
  const byPage = new Map<number, Annotation[]>();
  for (const one of all ?? []) if (!byPage.get(one.pageIndex)?.push(one)) byPage.set(one.pageIndex, [one]);
  return byPage;
}

async function readPage(pdf: Pdf, number: number, annotations: Annotation[], url: string): Promise<TextLine[]> {
  const page = await pdf.getPage(number);
  const { items, styles } = await page.getTextContent();
  page.cleanup();
  const pieces: Piece[] = [];
  for (const item of items) {
    if (!("str" in item)) continue;
    const [[a, b, c, d, e, f], style] = [item.transform, styles[item.fontName]];
    const scale = Math.hypot(a, b) || 1;
    const direction: Piece["direction"] = style?.vertical ? [b / scale, -a / scale] : [a / scale, b / scale];
    const [left, y] = along(direction, e, f);
    const right = left + (style?.vertical ? item.height : item.width);
    const isFixed = style?.fontFamily === "monospace";
    pieces.push({
      text: printable(item.str),
      left,
      right,
      y,
      size: Math.hypot(c, d),
      isFixed,
      direction,
      endsLine: item.hasEOL,
    });
  }
  const lines = linesOf(pieces, number);
  annotate(
    lines,
    annotations.filter((one) => isSeen(one, page.view)),
    number,
    url,
  );
  return lines;
}

function metadataOf(info: Info): Omit<Converted, "markdown"> {
  const field = (name: string): string | undefined => (typeof info?.[name] === "string" ? info[name] : undefined);
  return {
    title: cleanTitle(field("Title") ?? ""),
    description: descriptionOf(field("Subject")),
    language: languageTag(field("Language")),
    published: isoDate(/\d{8}/.exec(field("CreationDate") ?? "")?.[0]),
  };
}

function damageIn(pages: number[]): string {
  if (pages.length === 1) return `page ${pages[0]} is damaged`;
  const more = pages.length > MAX_NAMED_PAGES ? ` and ${pages.length - MAX_NAMED_PAGES} more` : "";
  return `pages ${pages.slice(0, MAX_NAMED_PAGES).join(", ")}${more} are damaged`;
}

export const pdfToMarkdown = (document: Document): Promise<Converted> =>
  watching((complaints) => convert(document, complaints));

async function convert({ url, body }: Document, complaints: Set<string>): Promise<Converted> {
  // PDF.js passes in silence over the text of a font whose character map it cannot get.
  let unmapped: string | undefined;
  class BinaryDataFactory {
    async fetch({ kind, filename }: { kind: string; filename: string }): Promise<Uint8Array> {
      if (kind !== "cMapUrl") throw new Error(`${filename} is not shipped`);
      return characterMap(filename).catch((error) => {
        unmapped ??= `needs the character map ${filename.replace(/\.bcmap$/, "")}`;
        throw error;
      });
    }
  }
  const options = { verbosity: TELLS_ALL, useSystemFonts: false, cMapPacked: true, BinaryDataFactory };
  const pdf = await getDocumentProxy(new Uint8Array(body), options).catch((error) => {
    if (error?.name === "PasswordException") throw new Unconvertible("locked", "it needs a password");
    throw new Unconvertible("broken", messageOf(error));
  });
  try {
    const pages: TextLine[][] = [];
    const annotations = await annotationsOf(pdf).catch(() => undefined);
    const damaged: number[] = [];
    for (let number = 1; number <= Math.min(pdf.numPages, MAX_PDF_PAGES); number++) {
      complaints.clear();
      const lines = await readPage(pdf, number, annotations?.get(number - 1) ?? [], url).catch((error) => {
        complaints.add(messageOf(error));
        return [];
      });
      pages.push(lines);
      if (complaints.size > 0) damaged.push(number);
    }
    const info = (await pdf.getMetadata().catch(() => undefined))?.info as Info;
    // Its pages say only "Please wait". A form with fields of both kinds has been read.
    const isXfa = Boolean(info?.IsXFAPresent && !info.IsAcroFormPresent);
    const blank = pages.filter((lines) => lines.length === 0).length;
    if (blank === pages.length) {
      if (isXfa) throw new Unconvertible("unreadable", "its text is in an XFA form");
      if (unmapped) throw new Unconvertible("unreadable", `its text ${unmapped}`);
      if (damaged.length > 0) throw new Unconvertible("broken", damageIn(damaged));
      throw new Unconvertible("scanned", "it has no text to read");
    }
    const warnings = [
      pdf.numPages > MAX_PDF_PAGES && `only the first ${MAX_PDF_PAGES} pages were read`,
      unmapped && `some of its text ${unmapped}, and may be missing`,
      isXfa && "its form is XFA, whose text and values were left out",
      !annotations && "its links and form fields could not be read",
      damaged.length > 0 && `${damageIn(damaged)}, so text may be missing`,
      // A book has a few blank pages.
      blank > pages.length / 5 && `${blank} of ${counted(pages.length, "page")} gave no text`,
    ];
    const blocks = blocksOfPages(pages);
    const metadata = metadataOf(info);
    const heading = blocks[0]?.type === "heading" ? blocks[0].children : [];
    const words = heading.flatMap((node) => (node.type === "link" ? node.children : node));
    return {
      ...metadata,
      title: metadata.title ?? cleanTitle(words.map((node) => (node.type === "text" ? node.value : "")).join("")),
      markdown: writeBlocks(blocks),
      warning: warnings.filter(Boolean).join("; ") || undefined,
    };
  } finally {
    await pdf.loadingTask.destroy();
  }
}
