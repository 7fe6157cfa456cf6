// The places at which a page holds an example's value.

import type { Element, Text } from "domhandler";
import { notationOfAttribute } from "../../extract/fields/found.ts";
import { asType } from "../../extract/values/typed.ts";
import { kept } from "../../memoize.ts";
import { stringifyJson } from "../../spec/json.ts";
import type { ValueType } from "../../spec/types.ts";
import { distanceFrom, fold, isBlank, meaningsOf, type Typed, tidy } from "./example.ts";
import { lineOf } from "./names.ts";
import { type Sample, type Scope, wordingOf } from "./sample.ts";

export type Key = string | number;

export interface Spot {
  /** The elements or JSON values that hold it, from the nearest outwards. */
  line: unknown[];
  /** In JSON, the key that leads into each of those. */
  keys?: Key[];
  /** In JSON, what is there. */
  value?: unknown;
  attribute?: string;
  /** The text node that it lies in, if it lies in one. */
  node?: Text;
  /** How the value is spelt there, if it is only a part of the text. */
  part?: string;
  type?: ValueType;
}

/** A value such as "1" is everywhere, and the first of its places tell enough. */
const MAX_SPOTS = 2000;
const MAX_TYPED_LENGTH = 200;
const IN_WORD = /^(?:[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d]{2})$/u;
const NUMBER = /\d+(?:[.,'\u00a0\u202f]\d+)*/g;
const NO_DATA = /^(?:style|on\w+|width|height|colspan|rowspan|tabindex|size|border|cell\w+|d|type|rel|target)$/;

const cutsWord = (text: string, at: number): boolean =>
  at > 0 &&
  (IN_WORD.test(text.slice(at - 1, at + 1)) || /^\d[.,]\d|^.\d[.,]\d/.test(text.slice(Math.max(0, at - 2), at + 2)));

/** Whether the text has the part as whole words. */
function hasWords(text: string, part: string): boolean {
  const at = text.indexOf(part);
  return at >= 0 && !cutsWord(text, at) && !cutsWord(text, at + part.length);
}

function* shownSpots(page: Sample, example: string): Generator<Spot> {
  const { text, gaps, nodes, spans } = wordingOf(page);
  const wanted = fold(example);
  let index = 0;
  for (let start = wanted ? text.indexOf(wanted) : -1; start >= 0; start = text.indexOf(wanted, start + 1)) {
    const end = start + wanted.length;
    if ([start, end].some((at) => !gaps.has(at) && cutsWord(text, at))) continue;
    while ((nodes[index]?.end ?? Infinity) <= start) index++;
    const first = nodes[index] as (typeof nodes)[number];
    const line = lineOf(first.node).filter((element) => (spans.get(element)?.end ?? 0) >= end);
    const span = spans.get(line[0] as Element);
    const isAll = span?.start === start && span.end === end;
    if (span) yield { line, node: first.end >= end ? first.node : undefined, part: isAll ? undefined : example };
  }
}

/** A test that passes over most texts cheaply: a number has its digits in every spelling, and a date its year. */
function mayHold({ type, value }: Typed): (text: string) => boolean {
  if (type === "boolean" || type === "url") return (text) => !/\s/.test(text.trim());
  const digits = /\d+/.exec(String(value))?.[0] ?? "";
  return (text) => /\p{Nd}/u.test(text) && (!/\d/.test(text) || text.replace(/\D+/g, "").includes(digits.slice(0, 4)));
}

function* typedSpots(page: Sample, typed: Typed): Generator<Spot> {
  const { type, value } = typed;
  const isCandidate = mayHold(typed);
  const gives = (text = ""): boolean =>
    text.length <= MAX_TYPED_LENGTH && asType(type, text, { form: "text" }, page) === value;
  const { nodes, spans } = wordingOf(page);
  const isShort = (element: Element): boolean => {
    const { start = 0, end = Infinity } = spans.get(element) ?? {};
    return end - start <= MAX_TYPED_LENGTH;
  };
  for (const { node } of nodes) {
    if (!isCandidate(node.data)) continue;
    const line = lineOf(node);
    const textOf = (element: Element) => page.markup?.textOf(element, { digitsApart: type === "number" });
    const level = line.slice(0, 3).findIndex((element) => isShort(element) && gives(textOf(element)));
    if (level >= 0) yield { line: line.slice(level), type };
    else if (gives(node.data)) yield { line, node, type, part: tidy(node.data) };
    else if (type === "number") {
      const part = node.data.match(NUMBER)?.find(gives);
      if (part) yield { line, node, type, part };
    }
  }
}

const attributesOf = kept((page: Sample) =>
  [...wordingOf(page).spans.keys()].flatMap((element) =>
    Object.keys(element.attribs)
      .filter((name) => !NO_DATA.test(name) && /^[a-z_][\w:.-]*$/i.test(name))
      .map((attribute) => ({ element, attribute, text: tidy(page.markup?.attributeOf(element, attribute) ?? "") })),
  ),
);

function* attributeSpots(page: Sample, example: unknown, meanings: Typed[]): Generator<Spot> {
  const wanted = tidy(String(example));
  const tests = meanings.map((typed) => ({ ...typed, isCandidate: mayHold(typed) }));
  const fileName = (url: unknown): string => /[\w.-]*(?=\/?(?:[?#]|$))/.exec(String(url))?.[0] ?? "";
  for (const { element, attribute, text } of attributesOf(page)) {
    const isAddress = attribute === "href" || attribute === "src";
    const typed = tests.find(({ type, value, isCandidate }) => {
      if (type === "url")
        return (
          text === value ||
          (!isAddress &&
            text.includes("/") &&
            text.includes(fileName(value)) &&
            asType(type, text, { form: "attribute" }, page) === value)
        );
      const written = { form: "attribute", notation: notationOfAttribute(attribute) } as const;
      return !isAddress && attribute !== "class" && isCandidate(text) && asType(type, text, written, page) === value;
    });
    const type = typed?.type === "url" && text === typed.value ? undefined : typed?.type;
    if (typed || text === wanted) yield { line: lineOf(element), attribute, type };
    else if (wanted.length > 2 && hasWords(text, wanted))
      yield {
        line: lineOf(element),
        attribute,
        part: wanted,
        type: typeof example === "number" ? "number" : undefined,
      };
  }
}

/** Each value in some JSON that holds no other, with the way to it. */
export function* leavesOf(
  value: unknown,
  line: unknown[] = [],
  keys: Key[] = [],
): Generator<Spot & { value: unknown; keys: Key[] }> {
  if (typeof value !== "object" || value === null) return yield { value, line, keys };
  const inner = [value, ...line];
  for (const [key, entry] of Array.isArray(value) ? value.entries() : Object.entries(value))
    yield* leavesOf(entry, inner, [key, ...keys]);
}

export function* jsonSpots(
  page: Sample,
  leaves: Iterable<Spot & { value: unknown }>,
  example: unknown,
): Generator<Spot> {
  const distance = distanceFrom(example, page);
  const meanings = meaningsOf(example, page).map((typed) => ({ ...typed, isCandidate: mayHold(typed) }));
  for (const { value, line, keys } of leaves) {
    if (distance(value) < 1) yield { line, keys, value };
    else if (typeof value === "string") {
      const typed = meanings.find(
        (one) => one.isCandidate(value) && asType(one.type, value, { form: "machine" }, page) === one.value,
      );
      if (typed) yield { line, keys, type: typed.type };
    }
  }
}

const leavesOfPage = kept((page: Sample) => [...leavesOf(page.root.value)]);

function* everySpot(page: Sample, example: unknown): Generator<Spot> {
  if (!page.markup) return yield* jsonSpots(page, leavesOfPage(page), example);
  const meanings = meaningsOf(example, page);
  if (typeof example === "string") yield* shownSpots(page, example);
  for (const typed of meanings) if (typed.type !== "url") yield* typedSpots(page, typed);
  yield* attributeSpots(page, example, meanings);
}

/** The value that stands for a list or an object when its place is looked for. */
export function firstLeaf(example: unknown): unknown {
  for (const { value } of leavesOf(example)) if (!isBlank(value)) return value;
  return null;
}

const knownSpots = kept((_: Sample) => new Map<string, Spot[]>());

export function spotsOn(page: Sample, example: unknown): Spot[] {
  const leaf = firstLeaf(example);
  const [known, key] = [knownSpots(page), stringifyJson(leaf)];
  if (!known.has(key)) {
    const spots: Spot[] = [];
    if (leaf !== null) for (const spot of everySpot(page, leaf)) if (spots.push(spot) === MAX_SPOTS) break;
    known.set(key, spots);
  }
  return known.get(key) as Spot[];
}

export function spotsIn({ page, found, parts }: Scope, example: unknown): Spot[] {
  const spots = spotsOn(page, example);
  return found === page.root ? spots : spots.filter(({ line }) => parts.some((part) => line.includes(part)));
}
