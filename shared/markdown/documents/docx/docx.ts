// A docx becomes HTML, and that becomes Markdown as a page does.
import { cleanTitle } from "../../../html/syntax/title.ts";
import type { Document } from "../../../web/types.ts";
import { type Converted, toMarkdown } from "../../markdown.ts";
import { Unconvertible } from "../formats.ts";
import { bodyReader, within } from "./body.ts";
import { counterOf } from "./numbering.ts";
import { type Part, partOf, type Tag, targetsOf } from "./parts.ts";
import { stylesOf } from "./styles.ts";

/** Word keeps a file with a password in its older container, as a stream of this name. */
const ENCRYPTED = Buffer.from("EncryptedPackage", "utf16le");
/** The most letters that "Page 1 of 9" has in any language. */
const MAX_PAGE_LABEL = 12;

function isPageNumber(paragraph: Tag): boolean {
  const isCounted = within([paragraph], /^(?:instrText|fldSimple)$/).some(({ text, attributes }) =>
    /^\s*PAGE\b/.test(attributes.instr ?? text),
  );
  const words = within([paragraph], /^t$/).map(({ text }) => text);
  return isCounted && words.join("").replace(/\P{L}/gu, "").length <= MAX_PAGE_LABEL;
}

function htmlOf(zip: Buffer): { html: string; hasPictures: boolean; hasFiles: boolean; damaged: string[] } {
  const main = partOf(zip, targetsOf(partOf(zip, ""), "officeDocument")[0] ?? "word/document.xml");
  if (main.root.name !== "document") throw new Unconvertible("broken", "it holds no Word document");
  const damaged: string[] = [];
  /** Damage to a footer or to the styles is no reason to lose the text. */
  function sidePart(path: string): Part {
    try {
      return partOf(zip, path);
    } catch (error) {
      if (error instanceof Unconvertible && error.why === "too large") throw error;
      damaged.push(path);
      return { root: { name: "", attributes: {}, children: [], text: "" }, related: new Map() };
    }
  }
  const named = (type: string): Part => sidePart(targetsOf(main, type)[0] ?? `word/${type}.xml`);
  const [styleOf, count] = [stylesOf(named("styles").root), counterOf(named("numbering").root)];
  const notes = new Map<string, number>();
  const found = { hasPictures: false, hasFiles: false };

  function readerOf(part: Part): ReturnType<typeof bodyReader> {
    function note(kind: string, id: string): number {
      if (!notes.has(`${kind} ${id}`)) notes.set(`${kind} ${id}`, notes.size + 1);
      return notes.get(`${kind} ${id}`) as number;
    }
    function embedded({ name, attributes }: Tag): string {
      // SmartArt has its words in a part of its own.
      const diagram = part === main && part.related.get(attributes.dm ?? "");
      if (diagram) return readerOf({ ...main })([sidePart(diagram.target).root]);
      found[name === "altChunk" ? "hasFiles" : "hasPictures"] = true;
      return "";
    }
    return bodyReader({ part, styleOf, count, note, embedded });
  }

  const body = readerOf(main)(main.root.children, true);
  const texts = new Map<string, () => string>();
  for (const kind of notes.size > 0 ? ["footnote", "endnote"] : []) {
    const part = named(`${kind}s`);
    const read = readerOf(part);
    for (const { attributes, children } of part.root.children)
      texts.set(`${kind} ${attributes.id}`, () => read(children));
  }
  const list = [...notes].map(([key, number]) => `<li value="${number}">${texts.get(key)?.() ?? ""}</li>`);
  // A letterhead may be all that says whose document this is. Each comes once, after the text.
  const margins = [...targetsOf(main, "header"), ...targetsOf(main, "footer")].map((path) => {
    const part = sidePart(path);
    return readerOf(part)(within(part.root.children, /^(?:p|tbl)$/).filter((tag) => !isPageNumber(tag)));
  });
  return { html: `${body}<ol>${list.join("")}</ol>${[...new Set(margins)].join("")}`, ...found, damaged };
}

export async function docxToMarkdown({ url, body }: Document): Promise<Converted> {
  if (body.toString("latin1", 0, 2) !== "PK" && body.includes(ENCRYPTED)) {
    throw new Unconvertible("locked", "it needs a password");
  }
  const { html, hasPictures, hasFiles, damaged } = htmlOf(body);
  const page = { url, contentType: "text/html; charset=utf-8", body: Buffer.from(`<body>${html}`) };
  const { markdown, warning } = await toMarkdown(page, { select: "body" });
  if (!markdown && hasFiles) throw new Unconvertible("unreadable", "its text is in an embedded file");
  if (!markdown && hasPictures) throw new Unconvertible("scanned", "it has pictures and no text");
  const warnings = [
    warning,
    hasFiles && "the text of a file that is embedded in it was left out",
    damaged.length > 0 && `its ${damaged[0]} is damaged, and was left out`,
  ];
  return {
    title: cleanTitle(/^# (.*)/.exec(markdown)?.[1]?.replace(/\\(.)|\*+/g, "$1") ?? ""),
    markdown,
    warning: warnings.filter(Boolean).join("; ") || undefined,
  };
}
