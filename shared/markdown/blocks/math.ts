// Formulas as TeX, from each of the ways in which pages carry them.
import { type AnyNode, type Element, isTag, isText } from "domhandler";
import { escapeUTF8 } from "entities";
import { MathMLToLaTeX } from "mathml-to-latex";
import { classes, descendants, hasClass, rawText } from "./nodes.ts";

export interface Formula {
  tex: string;
  /** On a line of its own. */
  display: boolean;
}

/** Larger MathML is written as its text. */
const MAX_MATHML = 50_000;

const MARKED = classes("math arithmatex math-container mathjax tex2jax_process stemblock");
const PICTURED = classes("math latex tex formulaInl formulaDsp ql-img-inline-formula");
const DRAWN = classes("MathJax MathJax_Display MathJax_SVG MathJax_SVG_Display MathJax_CHTML MJXc-display");
const DELIMITED = /\\\((.{1,2000}?)\\\)|\\\[(.{1,2000}?)\\\]|\$\$(.{1,2000}?)\$\$/gs;
const WHOLLY_DELIMITED = /^(?:\\\((.*)\\\)|\\\[(.*)\\\]|\$\$(.*)\$\$|\$(.*)\$|(\\begin\{.*\}))$/s;

const isTexScript = ({ name, attribs }: Element): boolean =>
  name === "script" && attribs.type?.startsWith("math/tex") === true;

function xmlOf(node: AnyNode): string {
  if (isText(node)) return escapeUTF8(node.data);
  if (!isTag(node) || !/^[a-z]+$/.test(node.name) || node.name === "annotation") return "";
  const attributes = Object.entries(node.attribs)
    .filter(([name]) => /^(?!xml)[a-z]+$/.test(name))
    .map(([name, value]) => ` ${name}="${escapeUTF8(value)}"`);
  return `<${node.name}${attributes.join("")}>${node.children.map(xmlOf).join("")}</${node.name}>`;
}

function converted(math: Element): string {
  const xml = xmlOf(math);
  try {
    if (xml.length <= MAX_MATHML) return MathMLToLaTeX.convert(xml);
  } catch {
    // An element has the wrong number of parts.
  }
  // Spaces keep two numbers from becoming one.
  return descendants(math)
    .flatMap(({ children }) => children.filter(isText).map(({ data }) => data.trim()))
    .join(" ");
}

function fromMathml(math: Element): Formula {
  const annotation = descendants(math, ({ name }) => name !== "math").find(({ attribs }) =>
    /^(?:application\/x-(?:la)?tex|(?:la)?tex)$/i.test(attribs.encoding ?? ""),
  );
  const tex = (annotation && rawText(annotation)) || math.attribs.alttext || converted(math);
  // MediaWiki wraps every formula in this.
  return { tex: /^\{\\displaystyle (.*)\}$/s.exec(tex.trim())?.[1] ?? tex, display: math.attribs.display === "block" };
}

function undelimited(text: string): Formula | undefined {
  const [whole, inline, square, dollars, dollar, environment] = WHOLLY_DELIMITED.exec(text.trim()) ?? [];
  if (whole === undefined) return undefined;
  const short = inline ?? dollar;
  return { tex: short ?? square ?? dollars ?? environment ?? "", display: short === undefined };
}

/** What MathJax drew. Version 2 keeps the source in the script that follows, and later ones keep MathML inside. */
function fromDrawing(element: Element): Formula | undefined {
  const next = element.next && isText(element.next) ? element.next.next : element.next;
  if (next && isTag(next) && isTexScript(next)) return { tex: "", display: false };
  const math = descendants(element, ({ name }) => name !== "svg").find(({ name }) => name === "math");
  return math && fromMathml(math);
}

/** Undefined for an element that is no formula. */
export function formulaOf(element: Element): Formula | undefined {
  const { name, attribs } = element;
  if (name === "math") return fromMathml(element);
  if (isTexScript(element)) {
    const tex = rawText(element).replace(/^\s*%\s*<!\[CDATA\[|%\s?\]\]>\s?$/g, "");
    return { tex, display: attribs.type?.includes("mode=display") === true };
  }
  if (name === "math-renderer") return undelimited(rawText(element));
  if (attribs.class === undefined) return undefined;
  if (name === "img") {
    if (!attribs.alt || !hasClass(element, PICTURED)) return undefined;
    return undelimited(attribs.alt) ?? { tex: attribs.alt, display: false };
  }
  if (hasClass(element, DRAWN)) return fromDrawing(element);
  if (!hasClass(element, MARKED) || !element.children.every(isText)) return undefined;
  const text = rawText(element);
  const isTex = hasClass(element, /inline|display/) || /[\\^_]/.test(text);
  return undelimited(text) ?? (isTex ? { tex: text, display: hasClass(element, /display/) } : undefined);
}

/** Whether the page has a script that draws the TeX which stands between delimiters in its text. */
export const typesets = (elements: Element[]): boolean =>
  elements.some(
    ({ name, attribs }) => name === "script" && /mathjax|katex/i.test(`${attribs.src ?? ""} ${attribs.type ?? ""}`),
  );

/** A text as its words and formulas. A single dollar sign is more often money, and is left. */
export function* splitFormulas(text: string): Generator<string | Formula> {
  let done = 0;
  for (const match of text.matchAll(DELIMITED)) {
    yield text.slice(done, match.index);
    yield { tex: match[1] ?? match[2] ?? match[3] ?? "", display: match[1] === undefined };
    done = match.index + match[0].length;
  }
  yield text.slice(done);
}
