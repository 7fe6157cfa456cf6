// Paragraphs, lists and tables, as HTML.
import { escapeUTF8 } from "entities";
import { TICKED } from "../../blocks/icons.ts";
import { chosen, inlineReader, isHidden, type Surroundings, symbolsOf } from "./inline.ts";
import type { counterOf, Mark } from "./numbering.ts";
import { child, isOn, setting, type Tag } from "./parts.ts";
import { headingAt } from "./styles.ts";

/** The bullets that say something. */
const TELLING = /^[☐☑☒✓✔✗✘🗹🗷🗸🗶🗴]$/u;

/** In characters. */
const MAX_HEADING = 80;

export interface Context extends Omit<Surroundings, "float"> {
  count: ReturnType<typeof counterOf>;
  /** The HTML of a picture, a diagram or a file that is set into this one. */
  embedded(tag: Tag): string;
}

interface Block {
  html: string;
  element?: string;
  mark?: Mark;
  /** Of a paragraph that is short and all bold, in half points. 0 if its runs do not say. */
  boldSize?: number;
}

/** Those of these names, also inside content controls and other wrappers. */
export function within(tags: Tag[], names: RegExp): Tag[] {
  return tags.flatMap((tag) => {
    if (names.test(tag.name)) return tag;
    if (tag.name === "del" || tag.name === "moveFrom") return [];
    return within(tag.name === "AlternateContent" ? chosen(tag) : tag.children, names);
  });
}

/** Markdown counts only in plain digits. Any other label is written out after a bullet. */
function itemOf({ label, isBullet, font }: Mark): { list: string; opening: string } {
  const number = isBullet ? undefined : /^(\d{1,8})[.)]?$/.exec(label.trim())?.[1];
  if (number) return { list: "ol", opening: `<li value="${number}"><p>` };
  const shown = isBullet ? (TELLING.exec(symbolsOf(label, font))?.[0] ?? "") : label;
  return { list: "ul", opening: `<li><p>${escapeUTF8(shown)} ` };
}

function boldSizeOf(html: string, content: Tag[]): number | undefined {
  if (!html.startsWith("<strong>") || html.replace(/<strong>.*?<\/strong>/g, "").trim() || html.includes("<br>"))
    return undefined;
  const text = html.replace(/<[^>]*>|&\w+;/g, "").trim();
  // A sentence is stressed, and a label with its value is data.
  if (text.length > MAX_HEADING || !/\p{L}/u.test(text) || /[.,;!。！]$|[:：]\s*\P{L}+$/u.test(text)) return undefined;
  return Number(setting(child(within(content, /^r$/)[0], "rPr"), "sz")) || 0;
}

/** In a document with no headings, the bold lines that open its parts are those, and their sizes give the levels. */
function headByLooks(blocks: Block[]): void {
  if (blocks.some(({ element }) => /^h\d/.test(element ?? ""))) return;
  const opens = (at: number): boolean => {
    const [size, next] = [blocks[at]?.boldSize, blocks[at + 1]];
    return size !== undefined && next !== undefined && (next.boldSize === undefined || next.boldSize < size);
  };
  const headings = blocks.filter((_, at) => opens(at) && blocks[at - 1]?.boldSize !== blocks[at]?.boldSize);
  if (headings.length < 2) return;
  const sizes = [...new Set(headings.map(({ boldSize = 0 }) => boldSize))].sort((a, b) => b - a);
  const isTitled = headings.findLast(({ boldSize }) => boldSize === sizes[0]) === blocks[0];
  for (const block of headings) {
    block.element = `h${Math.min(6, sizes.indexOf(block.boldSize ?? 0) + (isTitled ? 1 : 2))}`;
    block.html = block.html.replace(/<\/?strong>/g, "");
  }
}

/** Word has only paragraphs with levels, so this puts lists, quotes and code around them. */
function nested(blocks: Block[]): string {
  const open: { level: number; list: string }[] = [];
  let html = "";
  const closeWhile = (test: (last: (typeof open)[number]) => boolean): void => {
    for (let last = open.at(-1); last && test(last); last = open.at(-1)) html += `</li></${open.pop()?.list}>`;
  };
  blocks.forEach(({ html: inner, element, mark }, at) => {
    const [isFirst, isLast] = [blocks[at - 1]?.element !== element, blocks[at + 1]?.element !== element];
    // A blank label marks a further paragraph of an item.
    const item = mark?.label.trim() && element === "p" ? itemOf(mark) : undefined;
    closeWhile(
      ({ level, list }) => !mark || level > mark.level || (level === mark.level && !!item && list !== item.list),
    );
    if (mark && item) {
      if (open.at(-1)?.level === mark.level) html += "</li>";
      else html += `<${open[open.push({ level: mark.level, list: item.list }) - 1]?.list}>`;
      // Word's own ticked box has a cross.
      html += `${item.opening}${inner}</p>`.replace(/^(<li><p> ?)☒/, `$1${TICKED}`);
    } else if (element === "pre") html += `${isFirst ? "<pre>" : "\n"}${inner}${isLast ? "</pre>" : ""}`;
    else if (element === "blockquote")
      html += `${isFirst ? "<blockquote>" : ""}<p>${inner}</p>${isLast ? "</blockquote>" : ""}`;
    else html += element ? `<${element}>${inner}</${element}>` : inner;
  });
  closeWhile(() => true);
  return html;
}

export function bodyReader(context: Context): (tags: Tag[], isBody?: boolean) => string {
  const floats: Tag[] = [];
  const inline = inlineReader({ ...context, float: (tag) => floats.push(tag) });

  function paragraph(properties: Tag | undefined, content: Tag[]): Block[] {
    const style = context.styleOf(setting(properties, "pStyle"));
    const element = headingAt(setting(properties, "outlineLvl")?.match(/^[0-8]$/)?.[0]) ?? style.element ?? "p";
    const html = inline(content, style);
    // Word gives no number to a paragraph that is wholly hidden.
    const isShown = html !== "" || !isHidden(child(properties, "rPr"), context.styleOf, style);
    const mark = isShown ? context.count(properties, style) : undefined;
    const beside = floats
      .splice(0)
      .map((tag) => (tag.name === "txbxContent" ? read(tag.children) : context.embedded(tag)));
    const blocks: Block[] = beside.filter(Boolean).map((html) => ({ html }));
    if (!html && (element !== "pre" || !isShown)) return blocks;
    if (element === "p" && !mark) return [{ html, element, boldSize: boldSizeOf(html, content) }, ...blocks];
    if (!/^h\d/.test(element)) return [{ html, mark, element: mark?.label.trim() ? "p" : element }, ...blocks];
    return [{ html: mark && !mark.isBullet ? `${escapeUTF8(mark.label)} ${html}` : html, element }, ...blocks];
  }

  function row(tag: Tag): string {
    const properties = child(tag, "trPr");
    if (child(properties, "del") || isOn(properties, "hidden")) return "";
    const name = isOn(properties, "tblHeader") ? "th" : "td";
    const cell = (span: string | undefined, html: string): string =>
      `<${name} colspan="${Number(span) || 1}">${html}</${name}>`;
    // A cell that is merged with the one above is in the file as an empty one, which keeps the columns.
    const cells = within(tag.children, /^tc$/).map((one) =>
      cell(setting(child(one, "tcPr"), "gridSpan"), read(one.children)),
    );
    const skipped = setting(properties, "gridBefore");
    return `<tr>${Number(skipped) > 0 ? cell(skipped, "") : ""}${cells.join("")}</tr>`;
  }

  function read(tags: Tag[], isBody = false): string {
    let carried: Tag[] = [];
    const blocks = within(tags, /^(?:p|tbl|altChunk)$/).flatMap((tag, at, all): Block[] => {
      if (tag.name === "altChunk") return [{ html: context.embedded(tag) }];
      if (tag.name === "tbl") return [{ html: `<table>${within(tag.children, /^tr$/).map(row).join("")}</table>` }];
      const [properties, content] = [child(tag, "pPr"), carried.concat(tag.children)];
      // Where a tracked change took a paragraph's end away, it runs on into the next.
      const ending = child(properties, "rPr");
      const runsOn = (child(ending, "del") || child(ending, "moveFrom")) && all[at + 1]?.name === "p";
      carried = runsOn ? content : [];
      return runsOn ? [] : paragraph(properties, content);
    });
    if (isBody) headByLooks(blocks);
    return nested(blocks);
  }
  return read;
}
