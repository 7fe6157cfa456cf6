// A spec's values and their lines. JSON is read as YAML too, which finds repeated keys and knows where each is.

import type { Document, Node, YAMLError } from "yaml";
import { isAlias, isMap, isNode, isPair, isScalar, isSeq, LineCounter, parseAllDocuments, Scalar, visit } from "yaml";
import { UsageError } from "../../errors.ts";
import { MAX_ALIASES, MAX_SPEC_NESTING } from "../limits.ts";
import { type Path, quoteKey } from "../problems.ts";
import { wholeVariable } from "../template.ts";

export interface SpecFile {
  value: unknown;
  /** The line of the value at this path, or of the nearest one around it. */
  lineOf(path: Path): number;
}

interface Source {
  /** Names a line at the start of a message. */
  at(line: number): string;
  /** What is wrong with the characters of a value, if anything. */
  faultOf?(text: string): string | undefined;
}

type Refuse = (offset: number, cause: string) => never;

const QUOTE_IT = "put the value in quotes";
const ODD_SPACE = "this line has a no-break or wide space, where YAML needs a plain one";
const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/i;
/** The values at and below these keys may have spaces in them, apart from the settings of a field or a loop. */
const FREE_TEXT =
  /\b(headers|form|json|secrets|cookies|fields|for|next|each|waitFor|click|ignore|success|saveAs|label|name|webhookSecret)\b/;
const SETTING = /\b(fields|for)\.[^.]+\.(type|from|text|required|until)$/;

/** The parser's own messages may repeat the text at fault, which could be a header's value. */
function causeOf(error: YAMLError, line: string): string {
  if (/(^ *|:)[\u00a0\u3000]/.test(line)) return ODD_SPACE;
  switch (error.code) {
    case "TAB_AS_INDENT":
      return "YAML is indented with spaces, not tabs";
    case "BAD_DQ_ESCAPE":
      return "a backslash in double quotes must be doubled";
    case "BAD_SCALAR_START":
    case "TAG_RESOLVE_FAILED":
      return `the value starts with a character that YAML reserves: ${QUOTE_IT}`;
    case "BLOCK_AS_IMPLICIT_KEY":
      return `check this line's indentation and the next one's; if a value has ": " in it, ${QUOTE_IT}`;
    case "MULTILINE_IMPLICIT_KEY":
      return 'expected "key: value", with a space after the colon';
    case "RESOURCE_EXHAUSTION":
      return `nested more than ${MAX_SPEC_NESTING} levels deep`;
    default: {
      const cause = error.message.replace(/(: | ").*/s, "").replace(/^./, (first) => first.toLowerCase());
      return /[[{].*[[{]/.test(line) ? `${cause} (if a value has brackets or braces in it, ${QUOTE_IT})` : cause;
    }
  }
}

/** YAML reads 01234 as 1234 and 1.10 as 1.1. As text they are still numbers wherever the spec wants one. */
function keepAsWritten(scalar: Scalar, inJsonBody: boolean): void {
  const { value, source = "" } = scalar;
  if (typeof value !== "number" && typeof value !== "bigint") return;
  if (String(value) !== source && !(inJsonBody && JSON_NUMBER.test(source))) scalar.value = source;
}

/** As in `main #price`. A number, a URL or a setting cannot go on after a space, so a comment may follow those. */
function isCutShort({ type, value, range }: Scalar, keys: string, text: string): boolean {
  if (!FREE_TEXT.test(keys) || SETTING.test(keys)) return false;
  if (type !== "PLAIN" || typeof value !== "string" || /^https?:\/\/\S+$/.test(value)) return false;
  return /^[ \t]+#[^\s#]/.test(text.slice(range?.[1]));
}

function tidy(document: Document, text: string, refuse: Refuse, { faultOf }: Source): void {
  const anchors = new Set<string>();
  let aliases = 0;
  visit(document, (_, node, ancestors) => {
    if (!isNode(node)) return undefined;
    const [start = 0, end = 0] = node.range ?? [];
    if (ancestors.length > 2 * MAX_SPEC_NESTING + 2) refuse(start, `nested more than ${MAX_SPEC_NESTING} levels deep`);
    if (isAlias(node)) {
      if (!anchors.has(node.source)) refuse(start, `to YAML, a value that starts with * is an alias: ${QUOTE_IT}`);
      if (++aliases > MAX_ALIASES) refuse(start, `more than ${MAX_ALIASES} aliases`);
      return undefined;
    }
    if (node.anchor) anchors.add(node.anchor);
    if (isScalar(node)) {
      const fault = faultOf?.(text.slice(start, end));
      if (fault) refuse(start, `this line ${fault}`);
      if (node.type === "PLAIN" && /^[“”„‘’]/.test(node.source ?? ""))
        refuse(start, 'use straight quotes ("), not curly');
      if (node.type === "PLAIN" && /^[\u00a0\u3000]|^\w+:[\u00a0\u3000]/.test(node.source ?? ""))
        refuse(start, ODD_SPACE);
      const keys = ancestors.filter(isPair).map(({ key }) => String(key));
      if (isCutShort(node, keys.join("."), text)) {
        refuse(end, `to YAML, " #" starts a comment: ${QUOTE_IT}, or a space after the # if it is a comment`);
      }
      keepAsWritten(node, keys.includes("json"));
    } else if (isMap(node)) {
      // To YAML, an unquoted {name} is a mapping with no value, which nobody means.
      if (node.flow && wholeVariable(text.slice(start, end))) {
        return Object.assign(new Scalar(text.slice(start, end)), { range: node.range, anchor: node.anchor });
      }
      const seen = new Set<string>();
      for (const { key, value } of node.items) {
        const at = (key as Node | null)?.range?.[0] ?? start;
        if (!isScalar(key)) refuse(at, `a key must be plain text; if this is a value with braces, ${QUOTE_IT}`);
        const name = String(key.source ?? key.value);
        if (seen.has(name)) refuse(at, `the key ${quoteKey(name)} is given twice`);
        seen.add(name);
        if (isScalar(value) && value.value === null && /^:[ \t]+#[^\s#]/.test(text.slice(key.range?.[1]))) {
          refuse(at, `to YAML, a value that starts with # is a comment: ${QUOTE_IT}`);
        }
      }
    }
    return undefined;
  });
}

function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    // Where a list belongs, one value stands for a list of one.
    if (step === 0 && !isSeq(node)) continue;
    const pair = isMap(node) ? node.items.find(({ key }) => String(key) === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const marker = pair?.key ?? node;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
  }
  return offset;
}

/** Editors allow comments in JSON settings, so people write them here too. */
export const withYamlComments = (content: string): string =>
  /^(\s|\/\/.*\n)*\{/.test(content.slice(0, 4096))
    ? content.replace(/^([ \t]*|.*[,{[][ \t]+)\/\/(?=[^"\n]*$)|^([ \t]*)\/\//gm, "$1$2 # ")
    : content;

/** Undefined if the text holds nothing. */
export function readYaml(content: string, source: Source): SpecFile | undefined {
  const text = withYamlComments(content);
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);
  const refuse: Refuse = (offset, cause) => {
    throw new UsageError(`${source.at(lineAt(offset))}: ${cause}`);
  };

  const options = { lineCounter, prettyErrors: false, intAsBigInt: true, merge: true, uniqueKeys: false };
  const documents = parseAllDocuments(text, { ...options, schema: "core", logLevel: "silent" });
  for (const { errors, warnings } of documents) {
    const [error] = [...errors, ...warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED")];
    if (error) refuse(error.pos[0], causeOf(error, text.split("\n")[lineAt(error.pos[0]) - 1]?.slice(0, 500) ?? ""));
  }
  const [document, second] = documents.filter(({ contents }) => !isScalar(contents) || contents.value !== null);
  if (!document?.contents) return undefined;
  if (second) refuse(second.range[0], "a second YAML document starts here, but a file holds one spec");
  tidy(document, text, refuse, source);

  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: MAX_ALIASES + 1 });
  } catch (error) {
    const merging = /merge/i.test(String(error));
    refuse(0, merging ? "<< can merge only mappings" : `aliases expand to more than ${MAX_ALIASES} copies`);
  }
  return { value, lineOf: (path) => lineAt(offsetOf(document, path)) };
}
