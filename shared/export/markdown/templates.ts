// Each site's template, from a small sample of its pages. Every reader of a crawl picks the same sample, whichever
// part of the crawl it converts, and the next crawl of the site picks nearly the same.

import { LRUCache } from "lru-cache";
import { openResults, type Results, type StoredPage } from "../../crawl/read/results.ts";
import { shortHash } from "../../crawl/stored/keys.ts";
import { formatOf } from "../../markdown/documents/formats.ts";
import { SAMPLE_PAGES, templateOf } from "../../markdown/sample.ts";
import { cachedLoader, once } from "../../memoize.ts";
import { inThread } from "../../threads/pool.ts";
import { Stopped } from "../../threads/time-limit.ts";
import type { Document } from "../../web/types.ts";
import { isContent, responseOf } from "../common/bodies.ts";

/** The sample is drawn from so many of the crawl's first records. */
const FIRST_RECORDS = 500;
const LIMIT = { seconds: 10, leftMs: 10_000 };

/** By the bodies of the sample, so that the API learns once for all its pages of rows. */
const learned = new LRUCache<string, number[]>({ max: 32 });

/** A page that marks its content needs no template. */
const isUnmarked = (document: Document): boolean =>
  formatOf(document) === "html" && !document.body.includes("<main") && !document.body.includes('role="main"');

/** By host, the pages with different bodies whose addresses have the lowest hashes. */
async function samplesOf(results: Results): Promise<Map<string, StoredPage[]>> {
  const pages: [string, StoredPage][] = [];
  let seen = 0;
  for await (const page of results.pages()) {
    if (isContent(page) && page.record.contentType?.includes("html")) pages.push([shortHash(page.key), page]);
    if (++seen === FIRST_RECORDS) break;
  }
  const samples = new Map<string, StoredPage[]>();
  for (const [, page] of pages.sort(([a], [b]) => (a < b ? -1 : 1))) {
    const { host } = new URL(page.record.url);
    const sample = samples.get(host) ?? [];
    const isNew = sample.every(({ record }) => record.sha256 !== page.record.sha256);
    if (isNew && sample.length < SAMPLE_PAGES) samples.set(host, [...sample, page]);
  }
  return samples;
}

async function learn(results: Results, sample: StoredPage[]): Promise<number[]> {
  const { encoding } = results.spec;
  const key = shortHash(`${encoding} ${sample.map(({ record }) => record.sha256)}`);
  const known = learned.get(key);
  if (known) return known;
  const marked = sample.map(async (page) => {
    const document = (await responseOf(results, page))?.document;
    return (
      document &&
      inThread("marks", { document, options: { encoding } }, { ...LIMIT }).catch((error) => {
        if (!(error instanceof Stopped)) throw error;
      })
    );
  });
  const template = templateOf((await Promise.all(marked)).filter((marks) => marks !== undefined));
  learned.set(key, template);
  return template;
}

/** Gives the template that a page's conversion needs, if any. Nothing is read until a page needs one. */
export function templatesOf(results: Results): (document: Document) => Promise<number[] | undefined> {
  // Results of its own, since damage in the sample takes nothing from the pages that were asked for.
  const whole = once(() => openResults(results.ports, results.crawl, () => {}));
  const samples = once(() => whole().then(samplesOf));
  const templates = cachedLoader(FIRST_RECORDS, async (sample: StoredPage[]) => learn(await whole(), sample));
  return async (document) => {
    if (!isUnmarked(document)) return undefined;
    const sample = (await samples()).get(new URL(document.url).host);
    return sample?.length === SAMPLE_PAGES ? templates(sample) : undefined;
  };
}
