// What a style means, by its own settings or by those of the styles that it is based on.
import { child, childrenOf, isOn, setting, type Tag } from "./parts.ts";

const MAX_BASES = 32;
/** Built-in styles have English names in the file, whatever the program's language. */
const ROLES: [name: RegExp, element: string][] = [
  [/^(?:title|heading)$/, "h1"],
  [/^(?:quote|intensequote|quotations|blocktext)$/, "blockquote"],
  [/^(?:sourcecode|htmlpreformatted|preformattedtext)$/, "pre"],
  [/^(?:verbatimchar|sourcetext|htmlcode)$/, "code"],
  [/^(?:strong|strongemphasis)$/, "strong"],
  [/^emphasis$/, "em"],
  // These are often based on the title.
  [/^(?:subtitle|author|date)$/, "p"],
];

export interface Style {
  /** The HTML element that it stands for. */
  element?: string;
  /** The style's own id, then those of its bases. */
  ids: string[];
  list?: string;
  level?: string;
  /** Its text is neither shown nor printed. */
  isHidden?: boolean;
}

/** Level 9 is that of plain text. */
export function headingAt(outline: string | undefined): string | undefined {
  if (outline === undefined) return undefined;
  return /^[0-8]$/.test(outline) ? `h${Math.min(6, Number(outline) + 1)}` : "p";
}

export function stylesOf(root: Tag): (id: string | undefined) => Style {
  const tags = new Map(
    childrenOf(root, "style")
      .reverse()
      .map((tag) => [tag.attributes.styleId, tag]),
  );
  const known = new Map<string | undefined, Style>();
  return (first) => {
    let style = known.get(first);
    if (style) return style;
    style = { ids: [] };
    for (let id = first; id !== undefined && style.ids.length < MAX_BASES; id = setting(tags.get(id), "basedOn")) {
      const [tag, properties] = [tags.get(id), child(tags.get(id), "pPr")];
      const name = (setting(tag, "name") ?? id).toLowerCase().replaceAll(" ", "");
      const rank = /^heading([1-9])$/.exec(name)?.[1];
      // The heading that the others are based on in LibreOffice is also the base of its subtitle and its captions.
      const role = id !== first && name === "heading" ? undefined : ROLES.find(([pattern]) => pattern.test(name))?.[1];
      style.element ??= role ?? headingAt(rank ? String(Number(rank) - 1) : setting(properties, "outlineLvl"));
      style.list ??= setting(child(properties, "numPr"), "numId");
      style.level ??= setting(child(properties, "numPr"), "ilvl");
      style.isHidden ??= isOn(child(tag, "rPr"), "vanish");
      style.ids.push(id);
    }
    // A firm's own style may say what it is only by its name.
    const named = /(?<!table ?)heading ?([1-6])$/i.exec(setting(tags.get(first), "name") ?? "")?.[1];
    if (named) style.element ??= `h${named}`;
    known.set(first, style);
    return style;
  };
}
