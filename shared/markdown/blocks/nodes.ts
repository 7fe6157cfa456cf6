import { type AnyNode, type ChildNode, type Element, isTag, isText, type ParentNode } from "domhandler";
import { names } from "../../html/syntax/elements.ts";

export const BLOCKS = names(
  "address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption figure " +
    "footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre section summary table tbody td " +
    "tfoot th thead tr ul",
);
const NO_TEXT = names(
  "annotation audio canvas datalist head iframe noembed noframes rp script select style svg template textarea title video",
);
/** What documentation tools add to headings, code and notes: permalinks, line numbers, copy buttons and links back. */
const ORNAMENT = new RegExp(
  `(?:^|\\s)(?:${[
    "headerlink|hash-link|header-anchor|anchorjs-link|sl-anchor-link|permalink-icon|mw-editsection|mw-jump-link",
    "linenos?|linenodiv|lnt|line-numbers-(?:rows|wrapper)|rouge-gutter|hljs-ln-numbers|blob-num|crayon-nums",
    "copybtn|code-copy|copy-button|mw-cite-backlink|footnote-back(?:ref)?|reversefootnote",
    // A formula as it is drawn. Its source stands beside it.
    "katex-html|MathJax_Preview|mwe-math-fallback-image-(?:inline|display)",
  ].join("|")})(?:\\s|$)`,
);

/** The attribute in which an image gets its caption. No page can set it, since no attribute's name has a space. */
export const CAPTION = "own caption";

/** Likewise, the mark of an inline element that a style puts on a line of its own. */
export const OWN_LINE = "own line";

export const isHeading = ({ name }: Element): boolean => name.length === 2 && /^h[1-6]$/.test(name);

export const isTop = ({ name }: Element): boolean => name === "h1";

/** Whether an element gives no Markdown, even where the user selected what holds it. */
export const isSilent = ({ name, attribs }: Element): boolean =>
  NO_TEXT.has(name) || (attribs.class !== undefined && ORNAMENT.test(attribs.class));

export const hasClass = ({ attribs }: Element, pattern: RegExp): boolean =>
  attribs.class !== undefined && pattern.test(attribs.class);

/** Its classes and its id. */
export const nameOf = ({ attribs }: Element): string => `${attribs.class ?? ""} ${attribs.id ?? ""}`;

/** Matches a `class` that has one of these whole names. */
export const classes = (list: string): RegExp => new RegExp(`(?:^|\\s)(?:${list.replaceAll(" ", "|")})(?:\\s|$)`);

export const parentOf = ({ parent }: AnyNode): Element | undefined => (parent && isTag(parent) ? parent : undefined);

/** The element itself, or the nearest above it, that passes the test. */
export function closest(element: Element | undefined, test: (element: Element) => boolean): Element | undefined {
  let found = element;
  while (found && !test(found)) found = parentOf(found);
  return found;
}

/** The element itself, and all above it. */
export function ancestorsOf(element: Element | undefined): Set<Element> {
  const above = new Set<Element>();
  for (let up = element; up; up = parentOf(up)) above.add(up);
  return above;
}

/** Selectors go by `prev` and `next`, so those are kept right. */
export function setChildren(parent: ParentNode, children: ChildNode[]): void {
  parent.children = children;
  children.forEach((child, at) => {
    child.parent = parent;
    child.prev = children[at - 1] ?? null;
    child.next = children[at + 1] ?? null;
  });
}

/** Puts other nodes in each one's place. Each parent is rewritten once, however many of its children go. */
export function replaceAll(replacements: Map<ChildNode, ChildNode[]>): void {
  for (const parent of new Set([...replacements.keys()].map((node) => node.parent))) {
    if (!parent) continue;
    setChildren(
      parent,
      parent.children.flatMap((child) => replacements.get(child) ?? child),
    );
  }
}

export const removeAll = (nodes: ChildNode[]): void => replaceAll(new Map(nodes.map((node) => [node, []])));

function collect({ children }: ParentNode, enter: ((element: Element) => boolean) | undefined, found: Element[]): void {
  for (const child of children) {
    if (child.type === "text" || !isTag(child)) continue;
    found.push(child);
    if (!enter || enter(child)) collect(child, enter, found);
  }
}

/** In the page's order, without what is inside an element that `enter` refuses, or inside a template. */
export function descendants(parent: ParentNode, enter?: (element: Element) => boolean): Element[] {
  const found: Element[] = [];
  collect(parent, enter, found);
  return found;
}

/** Those below that pass the test, without any inside them. */
export function outermost(parent: ParentNode, test: (element: Element) => boolean): Element[] {
  const found: Element[] = [];
  descendants(parent, (element) => !(test(element) && found.push(element)));
  return found;
}

/** The text with its white space as written. A `br`, and the end of a block, is a line break. */
export function textOf(element: Element, skip?: (element: Element) => boolean): string {
  const parts: string[] = [];
  const visit = (node: AnyNode): void => {
    if (isText(node)) parts.push(node.data);
    if (!isTag(node) || isSilent(node) || node.name === "button" || skip?.(node)) return;
    node.children.forEach(visit);
    if (node.name === "br" || (BLOCKS.has(node.name) && parts.at(-1)?.endsWith("\n") === false)) parts.push("\n");
  };
  element.children.forEach(visit);
  return printable(parts.join(""));
}

const CONTROL = /[^\t\n -~\xa0-\uffff]/;

/** Without the control characters that a terminal would act on. */
export const printable = (text: string): string =>
  CONTROL.test(text) ? text.replace(new RegExp(CONTROL, "g"), (char) => (/\s/.test(char) ? " " : "")) : text;

/** All the text below, that of scripts and drawings too. */
export const rawText = (node: AnyNode): string =>
  isText(node) ? node.data : isTag(node) ? node.children.map(rawText).join("") : "";

export const oneLine = (text: string): string => printable(text).replace(/\s+/g, " ").trim();
