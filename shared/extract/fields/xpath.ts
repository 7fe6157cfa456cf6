// XPath 1.0 over a page, with what Scrapy adds to it: `has-class()` and `re:test()`.
import { type Element, type ParentNode, Document as Root } from "domhandler";
import { kept, memoize } from "../../memoize.ts";
import type { Markup } from "./css.ts";
import { type Found, notationIn, notationOfAttribute } from "./found.ts";
import { compileRegex } from "./regex.ts";
import xpath, { type Result, type XPathFunction } from "./xpath-library.js";
import { ATTRIBUTE, DOCUMENT, ELEMENT, mirror, type XNode } from "./xpath-nodes.ts";

const STANDARD =
  "and or div mod text node comment processing-instruction last position count id local-name namespace-uri name " +
  "string concat starts-with contains substring-before substring-after substring string-length normalize-space " +
  "translate boolean not true false lang number sum floor ceiling round";

const ADDED: Record<string, XPathFunction> = {
  "has-class": ({ contextNode }, ...names) => {
    const { nodeType, source } = contextNode;
    const classes = nodeType === ELEMENT ? (source as Element).attribs.class?.split(/\s+/) : undefined;
    return names.every((name) => classes?.includes(name.stringValue()));
  },
  "re:test": (_, text, pattern, flags) => {
    const prefix = flags?.stringValue().includes("i") ? "(?i)" : "";
    return (text?.stringValue() ?? "").search(compileRegex(prefix + (pattern?.stringValue() ?? ""))) >= 0;
  },
};
const KNOWN = new Set([...STANDARD.split(" "), ...Object.keys(ADDED)]);

const compile = memoize((expression) => xpath.parse(expression));

function evaluate(expression: string, node: XNode, isHtml: boolean): Result {
  return compile(expression).evaluate({
    node,
    isHtml,
    namespaces: (prefix: string) => prefix,
    functions: (name: string, prefix: string | null) => ADDED[prefix ? `${prefix}:${name}` : name],
  });
}

/** Whether the expression gives nodes. Throws if it is wrong, also in a predicate that only a match would reach. */
export function checkXPath(expression: string): boolean {
  compile(expression);
  const bare = expression.replace(/"[^"]*"|'[^']*'/g, "''");
  if (bare.includes("$")) throw new Error("there are no variables");
  for (const [, name = ""] of bare.matchAll(/([a-z][\w-]*(?::[a-z][\w-]*)?)\s*\(/gi)) {
    if (!KNOWN.has(name)) throw new Error(`it has no function ${name}()`);
  }
  const root = new Root([]);
  return evaluate(expression, mirror(root, true).get(root) as XNode, true).toArray !== undefined;
}

const mirrors = [false, true].map((impliedBodies) => kept((root: ParentNode) => mirror(root, impliedBodies)));

/**
 * Scrapy's parser adds no `tbody`, so its users write `table/tr`, while a path copied from a browser has
 * `table/tbody/tr`. Each gets the tree that it expects.
 */
function nodeFor(expression: string, root: ParentNode, node: ParentNode): XNode | undefined {
  const impliedBodies = /tbody/i.test(expression) || (node as Element).name === "tbody";
  return mirrors[Number(impliedBodies)]?.(root).get(node);
}

function foundOf(markup: Markup, at: XNode): Found {
  const node = at.source as Element;
  if (at.nodeType === ELEMENT || at.nodeType === DOCUMENT)
    return { form: "text", notation: notationIn(node, markup), node };
  if (at.nodeType !== ATTRIBUTE)
    return { form: "text", notation: notationIn(node.parent, markup), value: at.nodeValue?.trim(), at };
  const value = markup.attributeOf(node, at.nodeName)?.trim() ?? null;
  return { form: "attribute", notation: notationOfAttribute(at.nodeName), value, at };
}

/** A function such as `string()` gives no node, so only the path, without its tests, tells where its text is from. */
function notationOfString(expression: string, markup: Markup): Found["notation"] {
  const path = expression.replace(/"[^"]*"|'[^']*'/g, "").replace(/\[[^[\]]*\]/g, "");
  const attribute = /@([\w:-]+)/.exec(path)?.[1];
  if (attribute) return notationOfAttribute(attribute);
  return /\bscript\b/.test(path) ? "machine" : notationIn(undefined, markup);
}

export function queryXPath(markup: Markup, { node, at }: Found, expression: string): Found[] {
  const context = node ? nodeFor(expression, markup.root, node) : (at as XNode | undefined);
  if (!context) return [];
  const result = evaluate(expression, context, markup.anyCase);
  if (result.toArray) return result.toArray().map((match) => foundOf(markup, match));
  if (result instanceof xpath.XString)
    return [{ form: "text", notation: notationOfString(expression, markup), value: result.stringValue().trim() }];
  const value = result instanceof xpath.XBoolean ? result.booleanValue() : result.numberValue();
  return typeof value === "boolean" || Number.isFinite(value) ? [{ form: "machine", value }] : [];
}
