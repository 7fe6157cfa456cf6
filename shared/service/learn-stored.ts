// Learns from the pages of a crawl, with no network.
import type { Results, StoredPage } from "../crawl/read/results.ts";
import { LearnError } from "../errors.ts";
import { isContent, responseOf } from "../export/common/bodies.ts";
import { mapAhead } from "../export/common/streams.ts";
import { type Example, type GivenPage, type Learnt, SECRET_KEYS } from "../learn/page/types.ts";
import { checkExamples, checkMendable, loadedOf, type Teaching, teach, urlsOf, type Written } from "./lesson.ts";
import { reusableText } from "./spec-text.ts";

const MAX_NAMED = 30;
/** Candidates are checked against at most so many pages, which are chosen among the crawl's first. */
const MAX_PAGES = 100;
const MAX_WALKED = 5000;
const MAX_BYTES = 32 * 2 ** 20;
const READ_AHEAD = 16;
/** The pages of examples that name none are looked for by so many of those. */
const MAX_SOUGHT = 10;

export interface StoredTeaching extends Teaching {
  /** A spec to mend, or to add a rule to. */
  given?: Written;
  /** Prefer the JSON that a rendered page loaded. */
  render?: boolean;
  /** Also give the spec as a new crawl needs it: with the crawl's login, headers and cookies, and a name for each secret. */
  reusable?: boolean;
}

const isReadable = (page: StoredPage): boolean =>
  isContent(page) && !/^(?:image|audio|video|font)\/|pdf|zip|css/i.test(page.record.contentType ?? "");

/** The same for pages that are likely of one kind. */
const shapeOf = (url: string): string =>
  url
    .replace(/[?#].*/, "")
    .replace(/[^/]+\/?$/, "")
    .replace(/\d+/g, "0");

/** The longest plain word of each value, which a page that shows the example has in any spelling. */
const wordsOf = ({ _url, _name, ...row }: Example): string[] =>
  Object.values(row)
    .flatMap((value) =>
      typeof value === "string" ? (value.match(/[\p{L}\d]+/gu) ?? []).filter((word) => /\p{L}/u.test(word)) : [],
    )
    .slice(0, 8);

async function* read(results: Results, pages: StoredPage[]): AsyncGenerator<GivenPage & { page: StoredPage }> {
  for await (const response of mapAhead(pages, (page) => responseOf(results, page), READ_AHEAD))
    if (response) yield { page: response.page, asked: response.document.url, document: response.document };
}

/** The pages that may show examples which name none. */
async function search(results: Results, pages: StoredPage[], examples: Example[]): Promise<StoredPage[]> {
  const wanted = examples.slice(0, MAX_SOUGHT).map((example) => ({ words: wordsOf(example), left: 3 }));
  const found: StoredPage[] = [];
  for await (const { page, document } of read(results, pages)) {
    const text = document.body.toString();
    const held = wanted.filter(({ words, left }) => left > 0 && words.every((word) => text.includes(word)));
    for (const one of held) one.left--;
    if (held.length) found.push(page);
    if (wanted.every(({ left }) => left === 0)) break;
  }
  return found;
}

async function choosePages(
  results: Results,
  examples: Example[],
): Promise<{ shown: StoredPage[]; others: StoredPage[] }> {
  const walked: StoredPage[] = [];
  for await (const page of results.pages()) if (isReadable(page) && walked.push(page) === MAX_WALKED) break;
  walked.sort((a, b) => (a.record.hops ?? 0) - (b.record.hops ?? 0) || (a.key < b.key ? -1 : 1));
  const urls = urlsOf(examples, MAX_NAMED);
  const named = (await Promise.all(urls.map((url) => results.find(url)))).flatMap((page) =>
    page && isContent(page) ? page : [],
  );
  if (urls.length && !named.length) throw new LearnError(`the crawl ${results.crawl.id} has no page ${urls[0]}`);
  const loose = examples.filter(({ _url }) => !_url);
  const shown = [...named, ...(loose.length && walked.length > MAX_PAGES ? await search(results, walked, loose) : [])];
  const [keys, shapes] = [
    new Set(shown.map(({ key }) => key)),
    new Set(shown.map(({ record }) => shapeOf(record.url))),
  ];
  const rest = walked.filter(({ key }) => !keys.has(key));
  const alike = new Set(rest.filter(({ record }) => shapes.has(shapeOf(record.url))).slice(0, MAX_PAGES / 2));
  return { shown, others: [...alike, ...rest.filter((page) => !alike.has(page))].slice(0, MAX_PAGES) };
}

export async function learnStored(
  results: Results,
  { given, render, reusable, signal, ...rest }: StoredTeaching,
): Promise<Learnt & { reusable?: string }> {
  const examples = checkExamples(rest.examples);
  if (given) checkMendable(given, examples);
  const { shown, others } = await choosePages(results, examples);
  // The crawl has kept neither the secrets of such a request nor its file, and a GET in its place would give other items.
  const posted = given ? undefined : (shown.length ? shown : others).find(({ record }) => record.method);
  if (posted)
    throw new LearnError(
      `the crawl asked for ${posted.record.url} by ${posted.record.method}: give learn the crawl's spec file too, to add the rule to`,
    );
  const pages: GivenPage[] = [];
  let bytes = 0;
  for await (const { page, ...found } of read(results, [...shown, ...others])) {
    const own = [];
    if (render && (shown.includes(page) || !pages.length))
      for await (const one of results.ownResponses(page, ({ status }) => status === 200)) own.push(one);
    pages.push({ ...found, loaded: loadedOf(own) });
    bytes += found.document.body.length;
    if (bytes > MAX_BYTES) break;
  }
  const lesson = { ...(given ?? { spec: results.spec }), pages, examples, stored: true, addsSecrets: reusable };
  const learnt = await teach(lesson, signal);
  return reusable
    ? { ...learnt, reusable: learnt.yaml + (given ? "" : await reusableText(results.spec, SECRET_KEYS)) }
    : learnt;
}
