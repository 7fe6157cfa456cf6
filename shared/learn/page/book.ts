// The pages at hand, and the page that each example is on.

import { extractItems } from "../../extract/items.ts";
import { parseJson } from "../../spec/json.ts";
import type { ExtractRule, Spec } from "../../spec/types.ts";
import { asBuffer } from "../../web/types.ts";
import { canonicalUrl } from "../../web/url.ts";
import { distanceFrom, isBlank, type Values } from "./example.ts";
import { type Sample, sampleOf } from "./sample.ts";
import { spotsOn } from "./spots.ts";
import type { Example, GivenPage, Lesson } from "./types.ts";

export interface Opened {
  given: GivenPage;
  sample: Sample;
}

export interface Book extends Omit<Lesson, "pages"> {
  pages: Opened[];
}

/** An example on its page. */
export interface Entry {
  page: Opened;
  row: Values;
  name?: unknown;
}

export async function open(spec: Spec, given: GivenPage): Promise<Opened[]> {
  // A Buffer arrives in a thread as a plain Uint8Array.
  const sample = await sampleOf(spec, { ...given.document, body: asBuffer(given.document.body) });
  return sample ? [{ given, sample }] : [];
}

/** The share of an example's values that a page holds. */
export function shareOn({ sample }: Opened, row: Values): number {
  const values = Object.values(row).filter((value) => !isBlank(value));
  return values.filter((value) => spotsOn(sample, value).length).length / (values.length || 1);
}

/** Examples that name no page are looked for, by so many of them. */
const MAX_SEARCHED = 30;

/** Leaves out the examples whose page is not at hand. */
export function entriesOf(pages: Opened[], examples: Example[]): Entry[] {
  const byUrl = new Map(pages.flatMap((page) => [page.given.asked, page.given.document.url].map((url) => [url, page])));
  const counts = new Map<Opened, number>();
  const loose = examples.filter(({ _url }) => isBlank(_url)).slice(0, pages.length > 1 ? MAX_SEARCHED : undefined);
  const holders = new Map(
    loose.map((example) => {
      const { _url, _name, ...row } = example;
      const shares = pages.map((page) => (pages.length > 1 ? shareOn(page, row) : 1));
      const best = pages.filter((_, at) => shares[at] === Math.max(...shares));
      for (const page of best) counts.set(page, (counts.get(page) ?? 0) + 1);
      return [example, best];
    }),
  );
  return examples.flatMap((example) => {
    const { _url, _name: name, ...row } = example;
    // A list that has them all beats the page of each.
    const page = isBlank(_url)
      ? holders.get(example)?.reduce((a, b) => ((counts.get(b) ?? 0) > (counts.get(a) ?? 0) ? b : a))
      : (byUrl.get(String(_url)) ?? byUrl.get(canonicalUrl(String(_url)) ?? ""));
    return page ? [{ page, row, name: name ?? undefined }] : [];
  });
}

/** The items that a rule gives on a page, as a crawl would make them. */
export async function itemsOn(
  spec: Spec,
  { each, type, fields, name }: ExtractRule,
  { sample }: Opened,
): Promise<string[]> {
  return (await extractItems({ ...spec, seeds: [], extract: [{ each, type, fields, name }] }, sample.document)).items;
}

/** The examples that no item of their page equals. */
export async function disagreeing(spec: Spec, rule: ExtractRule, entries: Entry[]): Promise<Entry[]> {
  const items = new Map<Opened, Values[]>();
  for (const page of new Set(entries.map((entry) => entry.page)))
    items.set(
      page,
      (await itemsOn(spec, rule, page)).map((line) => parseJson(line, Infinity) as Values),
    );
  return entries.filter(({ page, row }) => {
    const tests = Object.entries(row).map(([name, value]) => ({ name, distance: distanceFrom(value, page.sample) }));
    return !items.get(page)?.some((item) => tests.every(({ name, distance }) => distance(item[name]) < 1));
  });
}
