// Blocks of code, in the shapes that highlighters give them.
import { type AnyNode, type Element, isTag, isText } from "domhandler";
import type { Code } from "mdast";
import { classes, descendants, hasClass, outermost, parentOf, textOf } from "./nodes.ts";

const LANGUAGE =
  /(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|mw-highlight-lang-|brush:\s*|src-)(?!default|none)([\w+#.-]+)/;
/** DokuWiki, Pandoc and GeSHi give the language as a bare class beside their own. */
const BARE_LANGUAGE = /^(?:code|file|sourceCode|syntaxhighlighter)(?: (?:file|numberSource|nogutter))* ([\w+#.-]+)/;
const LINE_NUMBER = /(?:^|[\s_-])(?:ln|gutter|line-?(?:no|num|number)s?)(?:\s|$)/i;
/** Highlighters that use no `pre`, and make each line a block or a row. */
const LINES = classes("syntaxhighlighter js-file-line-container cm-content");
const LINE = classes("line code-line token-line");

/** Highlighters name the language on the `pre`, on its `code`, or on a wrapper or two around it. */
function languageOf(pre: Element): string | undefined {
  const code = pre.children.filter(isTag).find(({ name }) => name === "code");
  const around: Element[] = [];
  // With line numbers in a table, the wrapper is further out.
  for (let up = parentOf(pre), left = 2; up && left > 0; up = parentOf(up)) {
    around.push(up);
    left = up.name === "table" ? 2 : /^t(?:d|r|body)$/.test(up.name) ? left : left - 1;
    if (around.length === 8) break;
  }
  for (const { attribs } of [code ?? pre, pre, ...around]) {
    const language = attribs["data-language"] ?? attribs["data-lang"] ?? attribs["data-tagsearch-lang"];
    const name = LANGUAGE.exec(language ? `lang-${language}` : (attribs.class ?? ""))?.[1];
    if (name) return name;
  }
  return BARE_LANGUAGE.exec(pre.attribs.class ?? "")?.[1];
}

const isDigits = (node: AnyNode): boolean =>
  isText(node) ? /^[\s\d.:|]*$/.test(node.data) : !isTag(node) || node.children.every(isDigits);

/** A class alone does not tell, since a line may be named for having a number. */
function isLineNumber(element: Element): boolean {
  const isMarked = hasClass(element, LINE_NUMBER) || /user-select:\s*none/.test(element.attribs.style ?? "");
  return isMarked && element.name !== "code" && isDigits(element);
}

/** Where a style sheet breaks the lines, the text has no line feeds. */
function linesOf(block: Element): string {
  const text = textOf(block, isLineNumber);
  if (text.trim().includes("\n")) return text;
  const lines = outermost(block, (element) => hasClass(element, LINE));
  const texts = lines.map((line) => textOf(line, isLineNumber));
  return texts.join("") === text ? texts.join("\n") : text;
}

/** Doxygen's listing, which has white space between its lines. */
function fragmentOf(element: Element): string | undefined {
  if (element.name !== "div" || element.attribs.class !== "fragment") return undefined;
  const lines = element.children.filter(isTag).filter((child) => hasClass(child, LINE));
  // Older versions put a no-break space after a line's number.
  return lines.length > 0
    ? lines
        .map((line) =>
          textOf(line)
            .trimEnd()
            .replace(/^\u00a0/, ""),
        )
        .join("\n")
    : undefined;
}

/** The code cell of a table whose other cell counts 1, 2, 3 down its side. */
function besideNumbers(table: Element): Element | undefined {
  if (table.name !== "table") return undefined;
  const rows = table.children.filter(isTag).flatMap((part) => part.children.filter(isTag));
  const [gutter, cell, ...more] = rows.length === 1 ? (rows[0]?.children.filter(isTag) ?? []) : [];
  if (!gutter || !cell || more.length > 0) return undefined;
  const pres = (parent: Element): Element[] =>
    descendants(parent, ({ name }) => name !== "table").filter(({ name }) => name === "pre");
  const [numbers, [code, another]] = [pres(gutter)[0], pres(cell)];
  if (!numbers || !code || another) return undefined;
  const counted = textOf(numbers).trim().split(/\s+/).map(Number);
  return counted.every((number, at) => number === (counted[0] ?? 0) + at) ? code : undefined;
}

const isPre = ({ name }: Element): boolean => name === "pre" || name === "xmp" || name === "listing";

export const isCode = (element: Element): boolean =>
  isPre(element) || hasClass(element, LINES) || element.attribs.class === "fragment";

function textIn(block: Element): string | undefined {
  if (isPre(block)) return linesOf(block);
  if (!hasClass(block, LINES)) return fragmentOf(block);
  const isLine = (element: Element): boolean => hasClass(element, /(?:^|\s)(?:line|blob-code|cm-line)(?:\s|$)/);
  const lines = descendants(block, (element) => !isLine(element) && !isLineNumber(element)).filter(isLine);
  return lines.length > 0
    ? lines.map((line) => textOf(line).trimEnd().replaceAll("\u00a0", " ")).join("\n")
    : undefined;
}

/** Undefined for an element that is no block of code. */
export function codeOf(element: Element): Code | undefined {
  const block = besideNumbers(element) ?? element;
  const text = textIn(block);
  if (text === undefined) return undefined;
  return { type: "code", lang: languageOf(block), value: text.replace(/^\s*\n/, "").trimEnd() };
}
