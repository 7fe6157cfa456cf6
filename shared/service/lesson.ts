// What learning from a site and from a stored crawl share: the examples' checks, and the thread that does the work.
import type { StoredResponse } from "../crawl/stored/pack.ts";
import type { OwnResponse } from "../crawl/stored/rendering.ts";
import { LearnError, UsageError } from "../errors.ts";
import type { Example, Learnt, Lesson, Loaded } from "../learn/page/types.ts";
import { isMapping } from "../spec/parse/shape.ts";
import { quote } from "../spec/problems.ts";
import { itemRules } from "../spec/rules.ts";
import { splitSecrets } from "../spec/secrets.ts";
import type { Spec } from "../spec/types.ts";
import { inThread } from "../threads/pool.ts";
import { Stopped } from "../threads/time-limit.ts";
import { contentTypeOf, type Document } from "../web/types.ts";
import { canonicalUrl } from "../web/url.ts";
import { counted, formatCount } from "../words.ts";
import { loadedJson } from "./loaded.ts";

/** More examples than this are left out, and tell no more. */
const MAX_EXAMPLES = 500;
const MAX_FIELDS = 100;
const MAX_SECONDS = 60;

/** A spec with the text that it was read from. */
export interface Written {
  spec: Spec;
  written?: string;
}

export interface Teaching {
  /** As the caller gave them. */
  examples?: unknown;
  signal?: AbortSignal;
}

export function checkExamples(examples: unknown = []): Example[] {
  if (!Array.isArray(examples) || !examples.every(isMapping))
    throw new UsageError("the examples must be a list of objects, each with the values of one item");
  for (const { _url, _name, ...row } of examples) {
    const names = Object.keys(row);
    if (!names.length) throw new UsageError("an example has no field");
    if (names.length > MAX_FIELDS) throw new UsageError(`an example has more than ${MAX_FIELDS} fields`);
    const odd = names.find((name) => /^\d*$|^__proto__$/.test(name));
    if (odd !== undefined) throw new UsageError(`a field cannot be called ${quote(odd)}`);
    if (_url && !canonicalUrl(String(_url)))
      throw new UsageError(`the _url ${quote(String(_url))} is no http or https URL`);
  }
  return examples;
}

/** The pages that examples name. Each kind of item gets its turn, so that a long list crowds out no other rule's. */
export function urlsOf(examples: Example[], most: number): string[] {
  const kinds = new Map<string, Set<string>>();
  for (const example of examples) {
    const url = example._url ? canonicalUrl(String(example._url), undefined, true) : undefined;
    const kind = `${example._name} ${Object.keys(example)}`;
    if (url) kinds.set(kind, (kinds.get(kind) ?? new Set<string>()).add(url));
  }
  const ranked = [...kinds.values()].flatMap((urls) => [...urls].slice(0, most).map((url, rank) => ({ url, rank })));
  return [...new Set(ranked.sort((a, b) => a.rank - b.rank).map(({ url }) => url))].slice(0, most);
}

export const documentOf = (url: string, { headers, body }: StoredResponse): Document => ({
  url,
  contentType: contentTypeOf(headers),
  body,
  headers,
});

export const loadedOf = (own: OwnResponse[]): Loaded[] =>
  loadedJson(own).map((one) => ({ ...documentOf(one.url, one), method: one.method, requestBody: one.requestBody }));

export function checkMendable({ spec, written }: Written, examples: Example[]): void {
  if (written !== undefined && itemRules(spec).length && !examples.length)
    throw new UsageError(
      "the spec has rules already: to mend them, give examples, such as the items of an earlier crawl",
    );
}

/** A page or a spec's pattern may take any time, so the work is done in a thread that can be stopped. */
export async function teach(lesson: Lesson, signal?: AbortSignal): Promise<Learnt> {
  const urls = new Set(lesson.pages.flatMap(({ asked, document }) => [asked, document.url]));
  const isRead = ({ _url }: Example): boolean => !_url || urls.has(canonicalUrl(String(_url), undefined, true) ?? "");
  const examples = lesson.examples.filter(isRead).slice(0, MAX_EXAMPLES);
  if (lesson.examples.length && !examples.length) throw new LearnError("no example is of a page that could be read");
  const input = { ...lesson, spec: splitSecrets(lesson.spec).spec, examples };
  const outcome = await inThread("learn", input, { seconds: MAX_SECONDS, leftMs: MAX_SECONDS * 1000, signal }).catch(
    (error) => {
      throw error instanceof Stopped ? new LearnError(`learning ${error.message}: try fewer or smaller pages`) : error;
    },
  );
  if ("failure" in outcome) throw new LearnError(outcome.failure);
  const all = lesson.examples.length;
  if (outcome.examples < all)
    outcome.notes.push(
      `Of the ${counted(all, "example")}, ${formatCount(outcome.examples)} could be compared with the pages that were read.`,
    );
  return outcome;
}
