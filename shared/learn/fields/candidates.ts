// The fields that might give an example's value in one scope.

import { type AnyNode, type Element, isTag } from "domhandler";
import { embeddedJson } from "../../extract/fields/embedded.ts";
import { kept } from "../../memoize.ts";
import type { FieldRule } from "../../spec/types.ts";
import { fold } from "../page/example.ts";
import { isFurniture, isStruck } from "../page/names.ts";
import { isWhole, type Sample, type Scope, textIn } from "../page/sample.ts";
import { firstLeaf, jsonSpots, leavesOf, type Spot, spotsIn } from "../page/spots.ts";
import { pathsFor } from "./paths.ts";
import { patternsFor } from "./patterns.ts";
import { selectorsFor } from "./selectors.ts";
import { type Costed, stepsOf } from "./steps.ts";
import { xpathsFor } from "./xpaths.ts";

export interface Candidate {
  rule: FieldRule;
  cost: number;
}

const MAX_SPOTS = 12;
const MAX_PATTERNS = 6;
/** Each pattern is tried with so many of the best selectors. */
const SELECTORS_A_PATTERN = 12;
const MAX_CUT_LENGTH = 5000;
const REGEX_COST = 4;
/** It is harder to read than CSS, and many times slower. */
const XPATH_COST = 1.5;
const PLAIN_VALUE = /^-?[\d.]+$|^\d{4}-\d\d-\d\d/;
/** Digits in such a field are a name, whose zeros count. */
const IDENTIFIER = /sku|isbn|gtin|ean|upc|zip|post(?:al|code)|phone|code|(?:^|_)id$/i;

/** What speaks against a spot, whatever selects it. */
function spotCost(page: Sample, { line, attribute, part, type }: Spot, field: string): number {
  const [element] = line as [Element];
  const ofAttribute =
    attribute === undefined
      ? 0
      : /^(?:href|src|datetime)$/.test(attribute) && !part
        ? 0.2
        : attribute === "content"
          ? 2
          : 3;
  const ofType = type === undefined ? 0 : type === "number" && IDENTIFIER.test(field) ? 4 : 0.3;
  return ofAttribute + ofType + (isFurniture(page, element) ? 1.5 : 0) + (isStruck(element) ? 1 : 0);
}

/** Selectors from the scope, which may reach into the siblings that belong to it. */
function selectorsIn({ parts }: Scope, line: Element[], field: string, single: boolean): Costed[] {
  const [element] = line as [Element];
  const index = Math.max(
    0,
    parts.findIndex((part) => line.includes(part as Element)),
  );
  const top = parts[index] as AnyNode;
  const lead = (parts.slice(1, index + 1) as Element[]).map(({ name }) => `+ ${name} `).join("");
  // The whole item is all of a value only until the site adds something to it.
  if (element === top)
    return [{ text: lead.trim() || ":scope", cost: !lead && element.children.some(isTag) ? 4.5 : 1.5 }];
  return selectorsFor(element, { top, field }, single).map(({ text, cost }) => ({ text: lead + text, cost }));
}

function* fromMarkup(scope: Scope, spot: Spot, field: string, single: boolean): Generator<Candidate> {
  const { page, parts } = scope;
  const { attribute, part, node, type } = spot;
  const line = spot.line as Element[];
  const [element] = line as [Element];
  const base = spotCost(page, spot, field);
  const aim = { top: parts[0] as AnyNode, field };
  const reach = Math.max(...parts.map((one) => line.indexOf(one as Element)));
  const selectorsAt = (level: number): Costed[] =>
    line[level] && (reach < 0 || level <= reach) ? selectorsIn(scope, line.slice(level), field, single) : [];
  function* each(selectors: Costed[], more: FieldRule, extra: number): Generator<Candidate> {
    for (const { text, cost } of selectors) {
      const select = attribute ? `${text === ":scope" ? "" : text}@${attribute}` : text;
      yield { rule: { select, ...more, type }, cost: base + cost + extra };
    }
  }
  function* byXPath(target: Parameters<typeof xpathsFor>[0]): Generator<Candidate> {
    for (const { text, cost } of xpathsFor(target, aim))
      yield { rule: { xpath: text, type }, cost: base + cost + XPATH_COST };
  }

  if (part === undefined) {
    yield* each(selectorsAt(0), {}, 0);
    if (attribute) return;
    yield* byXPath(element);
    // A link or an emphasis that is all of a cell may be missing from the next one.
    const text = textIn(page, element);
    for (let level = 1; level < 4 && line[level] && textIn(page, line[level] as Element) === text; level++)
      yield* each(selectorsAt(level), {}, 0.1);
    if (node) yield* each(selectorsAt(0), { text: "own" }, 1.2);
    return;
  }
  const ownText = attribute ? "" : (page.markup?.textOf(element, { own: true }) ?? "");
  if (fold(ownText) === fold(part)) yield* each(selectorsAt(0), { text: "own" }, 0.6);
  if (node && fold(node.data) === fold(part)) yield* byXPath(node);
  const text = (attribute ? page.markup?.attributeOf(element, attribute) : page.markup?.textOf(element)) ?? "";
  if (text.length > MAX_CUT_LENGTH) return;
  const best = selectorsAt(0).sort((a, b) => a.cost - b.cost);
  const isNumber = type === "number" && /^\d/.test(part);
  for (const { text: regex, cost } of patternsFor(text, part, field, isNumber).slice(0, MAX_PATTERNS)) {
    const tag = { text: element.name, cost: 2 };
    yield* each(
      [...best.slice(0, SELECTORS_A_PATTERN), ...(cost < 1 && /^\w+$/.test(tag.text) ? [tag] : [])],
      { regex },
      REGEX_COST + cost,
    );
  }
}

/** The JSON in a page's scripts, with the start of a field that reads it. */
const scriptsOf = kept((page: Sample) =>
  (page.markup?.find(page.markup.root, "script:not([src])") ?? []).flatMap((script) =>
    embeddedJson(page.markup?.textOf(script) ?? "").map((value) => ({ script, value, leaves: [...leavesOf(value)] })),
  ),
);

function* fromScripts(
  page: Sample,
  example: unknown,
  field: string,
  { all, isVerbatim }: Record<"all" | "isVerbatim", boolean>,
): Generator<Candidate> {
  for (const { script, value, leaves } of scriptsOf(page)) {
    for (const spot of [...jsonSpots(page, leaves, example)]
      .filter(({ type, value }) => !isVerbatim || (!type && typeof value === "string"))
      .slice(0, MAX_SPOTS)) {
      const { type } = spot;
      const isLinked = /ld\+json/i.test(script.attribs.type ?? "");
      const thing = spot.line.findLast((one) => [(one as Record<string, unknown>)["@type"]].flat()[0]) as
        | Record<string, unknown>
        | undefined;
      const [jsonld] = [thing?.["@type"]].flat();
      if (isLinked && typeof jsonld === "string") {
        for (const { text, cost } of pathsFor(spot, thing, field, all))
          yield { rule: { jsonld, json: text, type }, cost: cost + 1.5 };
      } else {
        const select = stepsOf(script, field)[0]?.text;
        for (const { text, cost } of pathsFor(spot, value, field, all))
          yield { rule: { select, json: text, type }, cost: cost + 5 };
      }
    }
  }
}

/** For a list, they are those that give its first entry among others. `skip` rules out a spot by its element. */
export function* candidatesIn(
  scope: Scope,
  example: unknown,
  field: string,
  skip?: (element: Element) => boolean,
): Generator<Candidate> {
  const { page, parts } = scope;
  const all = Array.isArray(example);
  const spots = spotsIn(scope, example);
  if (!page.markup) {
    for (const spot of spots.slice(0, MAX_SPOTS))
      for (const { text, cost } of pathsFor(spot, parts[0], field, all))
        yield { rule: { select: text, type: spot.type }, cost: cost + (spot.type ? 0.5 : 0) };
    return;
  }
  const costOf = (spot: Spot): number => {
    const isOwnNode = spot.node && spot.part !== undefined && fold(spot.node.data) === fold(spot.part);
    return spotCost(page, spot, field) + (spot.part === undefined || isOwnNode ? 0 : REGEX_COST);
  };
  // A text that is shown just so stays text. Of a longer text, plain digits are a number all the same.
  const isVerbatim = spots.some(
    ({ type, attribute, part, line }) =>
      !type && !attribute && !(part && PLAIN_VALUE.test(part)) && !isFurniture(page, line[0] as Element),
  );
  const best = spots
    .filter(({ line: [element], type }) => !(type && isVerbatim) && !skip?.(element as Element))
    .map((spot) => ({ spot, cost: costOf(spot) }))
    .sort((a, b) => a.cost - b.cost);
  for (const { spot } of best.slice(0, MAX_SPOTS)) yield* fromMarkup(scope, spot, field, !all);
  const leaf = firstLeaf(example);
  if (isWhole(scope) && leaf !== null) yield* fromScripts(page, leaf, field, { all, isVerbatim });
}
