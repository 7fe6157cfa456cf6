// What finds a rule's items: its `each`, its `type`, or both. A type's code loads only for a spec that has it.
import { isJsonPath, queryOf, ruleOf } from "../../spec/fields.ts";
import type { ItemsRule } from "../../spec/types.ts";
import type { Step } from "../fields/found.ts";
import { sourceStep } from "../fields/steps.ts";

/** Undefined if the page is the one item. */
export async function itemsStep({ type, each }: ItemsRule): Promise<Step | undefined> {
  const chosen = each === undefined ? undefined : await sourceStep(ruleOf(each), true);
  if (type === "product") {
    const { productOf } = await import("../product/product.ts");
    return (page, { markup, document, locale }) => {
      const product = markup && productOf(markup, document.url, locale());
      return product ? [{ ...page, entries: Object.entries(product) }] : [];
    };
  }
  if (type !== "table") return chosen;
  const { dataTables } = await import("./table.ts");
  return function* (page, source) {
    const within = chosen && [...chosen(page, source, true)].flatMap(({ node }) => node ?? []);
    for (const { headings, rows } of source.markup ? dataTables(source.markup, within) : []) {
      for (const { element, values } of rows)
        yield { form: "text", node: element, entries: headings.map((heading, at) => [heading, values[at] ?? null]) };
    }
  };
}

const POSITION = /:(?:nth|eq|first)|\bt[dh]\s*\+|(?:\bt[dh]|\*)\[\d/;

export const picksByPosition = ({ each, fields = {} }: ItemsRule): boolean =>
  each !== undefined &&
  Object.values(fields).some((field) => !isJsonPath(queryOf(field)) && POSITION.test(queryOf(field)));
