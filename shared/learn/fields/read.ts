// Reads a field as a crawl will, and tells which node gave its value.
import type { AnyNode } from "domhandler";
import { fieldReader } from "../../extract/fields/read.ts";
import { sourceStep } from "../../extract/fields/steps.ts";
import { givesList, ruleOf, splitCssField } from "../../spec/fields.ts";
import type { Field } from "../../spec/types.ts";
import type { Scope } from "../page/sample.ts";

export interface Read {
  value: unknown;
  node?: AnyNode;
}

export type Reader = (scope: Scope) => Read;

export async function readerOf(field: Field): Promise<Reader> {
  const { select, xpath, from, default: _, ...rest } = ruleOf(field);
  const step = !givesList(field) && (select ?? xpath) !== undefined && (await sourceStep({ select, xpath }, false));
  const read = await fieldReader(step ? rest : field, "");
  const passesOver = rest.regex !== undefined || rest.json !== undefined;
  const { selector, attribute } = splitCssField(select ?? "");
  return ({ page, found }) => {
    page.notes = [];
    page.length = 0;
    if (!step) return { value: read(found, page) };
    const start = from === "page" ? page.root : found;
    for (const match of step(start, page, passesOver)) {
      const value = read(match, page);
      if (value === null && passesOver) continue;
      const owner = attribute && selector && start.node ? page.markup?.find(start.node, selector, 1)[0] : undefined;
      return { value, node: match.node ?? (match.at as { source?: AnyNode } | undefined)?.source ?? owner };
    }
    return { value: null };
  };
}
