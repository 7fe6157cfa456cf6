// What a crawl from an earlier release did not note as it ran, and its stored answers still show.

import { Page } from "../../html/page.ts";
import { cachedLoader } from "../../memoize.ts";
import { keepsRoutes } from "../../spec/extent.ts";
import { isHtml } from "../../web/charset.ts";
import { contentTypeOf, headerOf } from "../../web/types.ts";
import type { Guard } from "../actions/guard.ts";
import type { Run } from "../run.ts";
import { readDefinition } from "../stored/definition.ts";
import type { Crawl, FetchEntry } from "../stored/model.ts";
import type { Ports } from "../stored/ports.ts";
import { unlessDamaged } from "../stored/stash.ts";
import { openResults } from "./results.ts";

const ANSWERS_READ = 20;
const PAGES_KEPT = 20;

/** A server dates its answers, and a program's own fetcher has no reason to. */
export async function cameOverNetwork(ports: Ports, crawl: Crawl): Promise<boolean> {
  const results = await openResults(ports, crawl, () => {});
  let read = 0;
  for await (const page of results.pages({ where: ({ status }) => status !== undefined })) {
    const response = await unlessDamaged(results.response(page), () => {});
    if (response && headerOf(response.headers, "date")) return true;
    if (response && ++read === ANSWERS_READ) break;
  }
  return false;
}

/** Gives a function that shows the guard the links to these entries, as they stand in the pages that led to them. */
export async function linkRecaller(
  { id, spec, ports, store }: Run,
  guard: Guard,
  keyOf: (url: string) => string,
): Promise<(entries: FetchEntry[]) => Promise<void>> {
  const results = await openResults(ports, (await readDefinition(ports.blobs, id)).crawl);

  async function read(url: string): Promise<boolean> {
    const [stored] = await results.lookup([url]);
    const content = stored && (await results.content(stored));
    const document = content && { url, contentType: contentTypeOf(content.headers), body: content.body };
    if (!document || !isHtml(document)) return true;
    const [page, signs] = [new Page(document, spec.encoding), guard.collector(url)];
    const collector = signs.join(page, keepsRoutes(spec));
    if (collector) page.read(() => collector);
    guard.note(signs, keyOf);
    return true;
  }

  const isRead = cachedLoader(PAGES_KEPT, async (url: string) => (await unlessDamaged(read(url))) ?? false);
  return async (entries) => {
    const urls = entries.flatMap(({ url, role, request }) => (role === "seed" || request ? [] : url));
    for (const row of urls.length ? await store.rows(urls, "strong") : []) {
      if (row?.reach.parent && !(await isRead(row.reach.parent))) guard.distrust(row.key);
    }
  };
}
