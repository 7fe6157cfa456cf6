// RFC 9535 queries over an answer's JSON.
// Exact comparison changes json-p3's compiled queries, so package.json pins its exact version.
import { isUtf8 } from "node:buffer";
import { JSONPathEnvironment, JSONPathNodeList, type JSONPathQuery, type JSONValue, jsonpath } from "json-p3";
import { memoize } from "../../memoize.ts";
import { MAX_JSON_DEPTH } from "../../spec/json.ts";
import { Unreadable } from "../../spec/unreadable.ts";
import { decodeText } from "../../web/charset.ts";
import { type Document, headerOf } from "../../web/types.ts";
import { unwrapJson } from "./jsonp.ts";
import { parseAnswer } from "./loose-json.ts";

const { InfixExpression, NumberLiteral } = jsonpath.expressions;
const environment = new JSONPathEnvironment({ maxRecursionDepth: MAX_JSON_DEPTH + 2 });

type Numeric = number | bigint;

const COMPARISONS: Record<string, (a: Numeric, b: Numeric) => boolean> = {
  "==": (a, b) => a <= b && a >= b,
  "!=": (a, b) => a < b || a > b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

function numberOf(side: jsonpath.expressions.FilterExpression, context: jsonpath.FilterContext): Numeric | undefined {
  if (side instanceof NumberLiteral && /^-?\d{16,}$/.test(side.token.value)) return BigInt(side.token.value);
  const result = side.evaluate(context);
  const value: unknown = result instanceof JSONPathNodeList ? result.nodes[0]?.value : result;
  return typeof value === "number" || typeof value === "bigint" ? value : undefined;
}

/** The library knows no bigint, so each comparison in a query's tree gets to compare numbers exactly first. */
function compareExactly(part: unknown): void {
  if (typeof part !== "object" || part === null || part === environment) return;
  for (const child of Object.values(part)) compareExactly(child);
  if (!(part instanceof InfixExpression)) return;
  const compare = COMPARISONS[part.operator];
  if (!compare) return;
  const usual = part.evaluate.bind(part);
  part.evaluate = (context): boolean => {
    const left = numberOf(part.left, context);
    const right = left === undefined ? undefined : numberOf(part.right, context);
    return left === undefined || right === undefined ? usual(context) : compare(left, right);
  };
}

const STRING_OR_FRACTION =
  /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?<=[\s<>=(,?&|])0(?=[.eE])(?:\.\d+)?(?:[eE][-+]?\d+)?/g;

/** json-p3 2.3 takes the 0 of `0.5` for a leading zero and refuses it, but reads `5e-1`. */
const respellFractions = (path: string): string =>
  path.replace(STRING_OR_FRACTION, (found) => {
    if (!found.startsWith("0") || found === "0") return found;
    return Number(found) === 0 ? "-0.0" : Number(found).toExponential();
  });

export const compileJsonPath = memoize((path): JSONPathQuery => {
  const query = environment.compile(respellFractions(path));
  compareExactly(query);
  return query;
});

export function* queryJson(path: string, value: unknown): Generator<unknown> {
  // The eager query spreads its matches into a call, which overflows the stack on a long list.
  for (const node of compileJsonPath(path).lazyQuery(value as JSONValue)) yield node.value;
}

export interface Json {
  /** What `$` is for a rule with this `each`. */
  rootFor(each?: string): unknown;
}

const LINES_TYPE = /^[^;]*(?:nd-?json|jsonl|json-?lines|ld-?json\s*(?:;|$))/i;
const LINES_NAME = /\.(?:jsonl|ndjson|jsonlines|jl)(?:\.gz)?"?(?:;|$)/i;

function saysLines(document: Document): boolean {
  const names = [document.url.split("?", 1)[0], headerOf(document.headers ?? [], "content-disposition")];
  return LINES_TYPE.test(document.contentType ?? "") || names.some((name) => LINES_NAME.test(name ?? ""));
}

export function openJson(document: Document, encoding?: string): Json {
  // Servers mislabel JSON's charset as freely as its type, and other charsets are hardly ever valid UTF-8.
  const plain = encoding === undefined && isUtf8(document.body) && !document.body.subarray(0, 2).includes(0);
  const text = unwrapJson(plain ? document.body.toString() : decodeText(document, encoding).text);
  const declared = saysLines(document);
  if (declared && !text) return { rootFor: () => [] };
  if (!/^[[{"\dtfn-]/.test(text)) {
    const what = text ? `starts with ${JSON.stringify(text.slice(0, 40).replace(/\p{Cc}/gu, " "))}` : "is empty";
    throw new Unreadable("not-json", `is not JSON: it ${what}`);
  }
  const { value, isLines } = parseAnswer(text, declared);
  const isLoneLine = declared && !isLines && !text.includes("\n");
  // `$["rows"]` picks a key, so it asks for no list.
  return { rootFor: (each = "") => (isLoneLine && /^\$\[(?!\s*["'])/.test(each) ? [value] : value) };
}
