// What stands inside a paragraph, as HTML. An element that is not known is looked into, so that its text is not lost.
import { codePoint } from "dingbat-to-unicode";
import { escapeUTF8 } from "entities";
import { TICKED, UNTICKED } from "../../blocks/icons.ts";
import { mathml } from "./math.ts";
import { child, childrenOf, isOn, type Part, setting, type Tag } from "./parts.ts";
import type { Style } from "./styles.ts";

/** Settings, and text that a tracked change took away. */
const UNSEEN = /Pr$|^(?:del|moveFrom)$/;
const MARKS = Object.entries({ b: "strong", i: "em", strike: "s", dstrike: "s" });

export interface Surroundings {
  part: Part;
  styleOf(id: string | undefined): Style;
  /** Takes what is drawn beside the paragraph, or stands for another part. */
  float(tag: Tag): void;
  /** Gives the number of a footnote or an endnote. */
  note(kind: string, id: string): number;
}

/** Fonts such as Wingdings have pictures in the places of letters, or in the private area from U+F000. */
export function symbolsOf(text: string, font = ""): string {
  if (!/^(?:symbol|w[ie][nb]g?dings)/i.test(font)) return text;
  return text.replace(/[!-\xff\uf021-\uf0ff]/g, (char) => codePoint(font, char.charCodeAt(0) & 0xff)?.string ?? char);
}

/** The newer of two forms of the same thing. */
export const chosen = (tag: Tag): Tag[] => (child(tag, "Choice") ?? child(tag, "Fallback"))?.children ?? [];

function hrefOf(instruction: string): string | undefined {
  if (!/^\s*HYPERLINK\b/i.test(instruction)) return undefined;
  const address = /^\s*\w+\s+(?:"([^"]*)"|([^\\\s]\S*))/.exec(instruction)?.slice(1).join("") ?? "";
  const anchor = /\\l\s+"([^"]*)"/.exec(instruction)?.[1];
  return anchor ? `${address}#${anchor}` : address;
}

const linked = (html: string, href: string | undefined): string =>
  href && html ? `<a href="${escapeUTF8(href)}">${html}</a>` : html;

/** The check boxes and lists of older forms keep their state in their settings, and have no text. */
function stateIn(data: Tag | undefined): string {
  const [box, list] = [child(data, "checkBox"), child(data, "ddList")];
  if (box) return (isOn(box, "checked") ?? isOn(box, "default")) ? TICKED : UNTICKED;
  const entry = childrenOf(list, "listEntry")[Number(setting(list, "result") ?? setting(list, "default") ?? 0)];
  return escapeUTF8(entry?.attributes.val ?? "");
}

/** Whether a run, or the mark that ends a paragraph, is hidden text. Its own setting overrules its styles. */
export const isHidden = (properties: Tag | undefined, styleOf: Surroundings["styleOf"], paragraph?: Style): boolean =>
  isOn(properties, "vanish") ?? styleOf(setting(properties, "rStyle")).isHidden ?? paragraph?.isHidden ?? false;

/** It keeps state, because a field may begin in one paragraph and end in another. */
export function inlineReader({ part, styleOf, float, note }: Surroundings): (tags: Tag[], style: Style) => string {
  const fields: { instruction: string }[] = [];
  let paragraph: Style | undefined;
  const all = (tags: Tag[], font?: string): string => tags.reduce((html, tag) => html + one(tag, font), "");

  function run(tag: Tag): string {
    const properties = child(tag, "rPr");
    if (isHidden(properties, styleOf, paragraph)) {
      // A field that it opens or closes may go on in text that is shown.
      all(tag.children.filter(({ name }) => name === "fldChar" || name === "instrText"));
      return "";
    }
    let html = all(tag.children, child(properties, "rFonts")?.attributes.ascii);
    if (html && properties) {
      const shift = /^su[bp]/.exec(setting(properties, "vertAlign") ?? "")?.[0];
      const marks = MARKS.map(([name, element]) => isOn(properties, name) && element);
      const named = styleOf(setting(properties, "rStyle")).element?.match(/^(?:code|strong|em)$/)?.[0];
      for (const name of new Set([named, !html.startsWith("<sup>") && shift, ...marks]))
        if (name) html = `<${name}>${html}</${name}>`;
    }
    return linked(html, fields.map(({ instruction }) => hrefOf(instruction)).findLast(Boolean));
  }

  function one(tag: Tag, font?: string): string {
    const { name, attributes, children, text } = tag;
    const field = fields.at(-1);
    switch (name) {
      case "r":
        return run(tag);
      case "t":
        return escapeUTF8(symbolsOf(text, font));
      case "sym":
        return escapeUTF8(
          symbolsOf(String.fromCharCode(Number.parseInt(attributes.char ?? "20", 16)), attributes.font),
        );
      case "tab":
      case "ptab":
        return "\t";
      case "br":
      case "cr":
        return "<br>";
      case "noBreakHyphen":
        return "\u2011";
      case "hyperlink": {
        const address = part.related.get(attributes.id ?? "")?.target ?? "";
        return linked(all(children), attributes.anchor ? `${address.split("#")[0]}#${attributes.anchor}` : address);
      }
      case "fldSimple":
        return linked(all(children), hrefOf(attributes.instr ?? ""));
      case "instrText":
        if (field) field.instruction += text;
        return "";
      case "fldChar":
        if (attributes.fldCharType === "begin") fields.push({ instruction: "" });
        if (attributes.fldCharType === "end") fields.pop();
        return stateIn(child(tag, "ffData"));
      case "sdt": {
        const box = child(child(tag, "sdtPr"), "checkbox");
        return box ? (isOn(box, "checked") ? TICKED : UNTICKED) : all(children);
      }
      case "footnoteReference":
      case "endnoteReference": {
        const [kind, id] = [name.replace("Reference", ""), attributes.id ?? ""];
        return `<sup>${linked(`[${note(kind, id)}]`, `#${kind}-${id}`)}</sup>`;
      }
      case "ruby":
        return `<ruby>${all(childrenOf(tag, "rubyBase"))}<rt>${all(childrenOf(tag, "rt"))}</rt></ruby>`;
      case "oMathPara":
        return childrenOf(tag, "oMath")
          .map((math) => `<math display="block">${mathml(math)}</math>`)
          .join("");
      case "oMath":
        return `<math>${mathml(tag)}</math>`;
      case "AlternateContent":
        return all(chosen(tag), font);
      case "txbxContent":
      case "relIds":
      case "blip":
      case "imagedata":
        float(tag);
        return "";
      default:
        return UNSEEN.test(name) ? "" : all(children, font);
    }
  }
  return (tags, style) => {
    paragraph = style;
    return all(tags);
  };
}
