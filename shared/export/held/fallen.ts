// Finds the fields whose values are all defaults. A value cannot show that, since the site may have the very same.
import type { Results } from "../../crawl/read/results.ts";
import { eachLogLine, readAhead } from "../../crawl/stored/log.ts";
import { readSection } from "../../crawl/stored/pack.ts";
import { unlessDamaged } from "../../crawl/stored/stash.ts";
import { fieldsWithin, keysOfRule, ruleOf } from "../../spec/fields.ts";
import { type PlacedItems, tallyKeys } from "../../spec/rules.ts";

const PACKS_AHEAD = 8;

/** The tallies that count the matches of a key, if it has a default anywhere. A kept one is an earlier rule's field. */
export function talliesOfDefault({ place, rule, request }: PlacedItems, key: string): string[] {
  const parent = request?.parent;
  if (!keysOfRule(rule).includes(key))
    return parent ? talliesOfDefault({ place: parent.place, rule: parent.rule.items ?? {}, request: parent }, key) : [];
  const own = Object.entries(rule.fields ?? {}).filter(([name]) => name === key);
  const parts = [...fieldsWithin(Object.fromEntries(own))].map(({ path, field }) => ({ path, ...ruleOf(field) }));
  if (parts.every((part) => part.default === undefined)) return [];
  return parts.flatMap(({ path, fields }) => (fields ? [] : tallyKeys.field(place, path)));
}

/** Those of the tallies that are 0 for the whole crawl. Mostly the first pack settles it. */
export async function neverCounted({ ports, crawl }: Results, tallies: string[]): Promise<Set<string>> {
  const left = new Set(tallies);
  const sections = readAhead(left.size ? eachLogLine(ports.store(crawl.run)) : [], PACKS_AHEAD, ({ pack }) =>
    unlessDamaged(readSection(ports.blobs, pack, "results")),
  );
  for await (const section of sections) {
    for (const one of section ? [section, ...section.results] : [])
      for (const name of left) if (one.tallies?.[name]) left.delete(name);
    if (!left.size) break;
  }
  return left;
}
