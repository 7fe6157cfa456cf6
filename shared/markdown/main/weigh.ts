import { type Element, isTag } from "domhandler";
import { names } from "../../html/syntax/elements.ts";
import { isCode } from "../blocks/code.ts";
import { BLOCKS, isHeading, isSilent } from "../blocks/nodes.ts";

/** What an element holds. */
export interface Weight {
  /** Characters outside links. */
  prose: number;
  linked: number;
  /** Characters, linked or not, in the paragraphs that read as sentences. */
  running: number;
  /** Those of them in paragraphs that it holds itself, with no block between. */
  own: number;
  /** Characters in the other items of lists, cells and rows of lines that have no link: ingredients, verses and data. */
  listed: number;
  links: number;
  code: number;
  formulas: number;
  /** Cells that head a row or a column. */
  heads: number;
  headings: number;
  images: number;
  /** Fields for a search, a message or the reader's own details. Those of a calculator or an exercise do not count. */
  fields: number;
  /** Boxes to tick, and lists to pick from. */
  choices: number;
}

export type Weigh = (element: Element) => Weight;

export const sizeOf = (element: Element, weigh: Weigh): number => weigh(element).prose + weigh(element).linked;
export const total = <T>(parts: T[], amount: (part: T) => number): number =>
  parts.reduce((sum, part) => sum + amount(part), 0);

/** A shorter paragraph is as likely a label. */
const MIN_SENTENCE = 40;
const CHARACTERS_PER_DIGIT = 8;
const SENTENCE_MARK = /[.!?,;:…。！？，、؟।](?:[\s"'”’»)]|$)|[。！？，、]/;
/** So many plain lines of one kind are a list, whatever their tags. */
const MIN_LINES = 5;
const ITEMS = names("li dt dd td");
const DENSE = /[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]/g;

const nothing = (): Weight => ({
  prose: 0,
  linked: 0,
  running: 0,
  own: 0,
  listed: 0,
  links: 0,
  code: 0,
  formulas: 0,
  heads: 0,
  headings: 0,
  images: 0,
  fields: 0,
  choices: 0,
});

const NOTHING = nothing();

/** A Chinese character says about as much as two or three letters. */
const lengthOf = (text: string): number => text.length + (text.match(DENSE)?.length ?? 0);

const PERSONAL = /mail|password|search|query|keyword|login|name|phone|zip|post.?code|(?:^| )[qs](?: |$)/i;

const asksReader = ({ attribs: { type = "text", name, id, placeholder, class: names } }: Element): boolean =>
  /^(?:text|email|password|search)$/.test(type) && PERSONAL.test([type, name, id, placeholder, names].join(" "));

/** With `isStrict`, a short paragraph full of figures is no sentence: a post's date, or the counts of a profile. */
export function weigher(top: Element, isStrict = false): Weigh {
  const weights = new Map<Element, Weight>();
  let paragraph = { prose: 0, linked: 0, digits: 0, marked: false };

  function endParagraph(block: Weight): void {
    const { prose, linked, digits, marked } = paragraph;
    if (prose + linked === 0) return;
    const isSentence = marked && digits * CHARACTERS_PER_DIGIT < prose;
    if (prose >= (isSentence ? MIN_SENTENCE : 3 * MIN_SENTENCE) && linked < 2 * prose) block.own += prose + linked;
    paragraph = { prose: 0, linked: 0, digits: 0, marked: false };
  }

  function listLines(element: Element, sum: Weight): void {
    const lines = element.children.filter(isTag).filter((child) => {
      const { prose, links, running, images, listed, fields, choices } = weights.get(child) ?? NOTHING;
      return /^(?:div|p)$/.test(child.name) && prose > 0 && links + running + images + listed + fields + choices === 0;
    });
    const usual = lines[lines.length >> 1]?.attribs.class;
    const alike = lines.filter(({ attribs }) => attribs.class === usual);
    for (const line of alike.length >= MIN_LINES ? alike : []) {
      const weight = weights.get(line) as Weight;
      weight.listed = weight.prose;
      sum.listed += weight.prose;
    }
  }

  function weigh(element: Element, outer: Weight | undefined, inLink: boolean): Weight {
    const { name, attribs } = element;
    const weight = nothing();
    const block = !outer || BLOCKS.has(name) ? weight : outer;
    if (outer && block !== outer) endParagraph(outer);
    const isLink = name === "a" && "href" in attribs;
    const kind = inLink || isLink ? "linked" : "prose";
    for (const child of element.children) {
      if (child.type === "text") {
        const text = child.data.trim();
        if (!text) continue;
        const size = lengthOf(text);
        weight[kind] += size;
        paragraph[kind] += size;
        if (isStrict && kind === "prose") paragraph.digits += text.match(/\d/g)?.length ?? 0;
        paragraph.marked ||= SENTENCE_MARK.test(text);
      } else if (child.type !== "tag") continue;
      else if (child.name === "textarea") weight.fields++;
      else if (child.name === "select") weight.choices++;
      else if (!isSilent(child)) add(weight, weigh(child, block, inLink || isLink));
    }
    if (block === weight) endParagraph(weight);
    if (isHeading(element)) {
      weight.headings++;
      weight.own = 0;
    } else if (isLink) weight.links++;
    else if (name === "img") weight.images++;
    else if (name === "math") weight.formulas++;
    else if (name === "th") weight.heads++;
    else if (name === "input" && asksReader(element)) weight.fields++;
    else if (name === "input" && /^(?:checkbox|radio)$/.test(attribs.type ?? "")) weight.choices++;
    else if (isCode(element)) weight.code++;
    weight.running += weight.own;
    if (element.children.length >= MIN_LINES && weight.prose > 0) listLines(element, weight);
    if (ITEMS.has(name) && weight.links + weight.running + weight.images === 0) weight.listed = weight.prose;
    weights.set(element, weight);
    return weight;
  }

  weigh(top, undefined, false);
  return (element) => weights.get(element) ?? NOTHING;
}

function add(sum: Weight, part: Weight): void {
  sum.prose += part.prose;
  sum.linked += part.linked;
  sum.running += part.running;
  sum.listed += part.listed;
  sum.links += part.links;
  sum.code += part.code;
  sum.formulas += part.formulas;
  sum.heads += part.heads;
  sum.headings += part.headings;
  sum.images += part.images;
  sum.fields += part.fields;
  sum.choices += part.choices;
}
