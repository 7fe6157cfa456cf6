// One page's Markdown, from a crawl or from its site.
import { mustFind, type Results } from "../crawl/read/results.ts";
import type { Recorded } from "../crawl/stored/model.ts";
import type { StoredResponse } from "../crawl/stored/pack.ts";
import { convert, type Text } from "../export/markdown/convert.ts";
import { templatesOf } from "../export/markdown/templates.ts";
import { parseSpec } from "../spec/parse/parse.ts";
import { contentTypeOf } from "../web/types.ts";
import { type HereOptions, tryHere } from "./trial.ts";

const MAX_REDIRECTS = 20;

export interface PageText {
  /** At the end of any redirects. */
  record: Recorded["page"];
  /** Unset if the page has no body, or one of a type that has no Markdown. */
  text?: Text;
}

async function textOf(
  record: Recorded["page"],
  response: StoredResponse | undefined,
  results?: Results,
): Promise<PageText> {
  if (!response) return { record };
  const { headers, body } = response;
  const document = { url: record.url, contentType: contentTypeOf(headers), body, headers };
  const how = { encoding: results?.spec.encoding, template: results && (await templatesOf(results)(document)) };
  return { record, text: await convert({ document, headers }, { ...how, placed: true }) };
}

export async function storedText(results: Results, url: string): Promise<PageText> {
  let page = await mustFind(results, url, {});
  for (let hops = 0; page.record.location && hops < MAX_REDIRECTS; hops++)
    page = (await results.find(page.record.location)) ?? page;
  return textOf(page.record, page.record.sha256 ? await results.content(page) : undefined, results);
}

/** Fetched now, from this machine, as a crawl would. Nothing is stored. */
export async function fetchedText(url: string, options: HereOptions): Promise<PageText> {
  for await (const { page, contents } of tryHere(await parseSpec({ seeds: [url], scope: "any" }), options))
    return textOf(page, page.sha256 ? (await contents())?.content : undefined);
  throw new Error(`${url} was not asked for`);
}
