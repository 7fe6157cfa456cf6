// What goes into an archive: each page as it was served and, so that it can be replayed, what it asked for itself.
import { LRUCache } from "lru-cache";
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import { sha256, shortHash } from "../../crawl/stored/keys.ts";
import type { OwnResponse } from "../../crawl/stored/rendering.ts";
import { contentTypeOf } from "../../web/types.ts";
import { withoutFragment } from "../../web/url.ts";
import { responsesOf, type StoredResponse } from "../common/bodies.ts";

/** Forgetting one only writes it twice. */
const REMEMBERED = 50_000;

/** A file is named by its hash. */
const hashOf = ({ file, body }: OwnResponse): string => file?.slice(file.lastIndexOf("/") + 1) ?? sha256(body);

/** An answer that many pages got, such as a script, comes once. */
export async function* archived(
  results: Results,
  wanted: (page: StoredPage) => boolean,
): AsyncGenerator<StoredResponse> {
  const written = new LRUCache<string, true>({ max: REMEMBERED });
  function isNew(own: OwnResponse): boolean {
    const key = shortHash(JSON.stringify([own.url, own.method, own.requestBody, own.status, hashOf(own)]));
    const isKnown = written.get(key);
    written.set(key, true);
    return !isKnown;
  }

  for await (const response of responsesOf(results, wanted, { served: true })) {
    const { page, document } = response;
    // A route was never sent, and a replay tool looks its page up without it.
    yield document.url.includes("#")
      ? { ...response, document: { ...document, url: withoutFragment(document.url) } }
      : response;
    if (!page.rendering) continue;
    for await (const own of results.ownResponses(page, isNew)) {
      const { url, method, requestBody, status, headers, body, fetchedAt } = own;
      const record = {
        url,
        method,
        requestBody,
        status,
        fetchedAt,
        outcome: "ok",
        hops: page.record.hops,
        sha256: hashOf(own),
      } as const;
      yield {
        page: { batch: page.batch, key: url, role: page.role, record },
        status,
        headers,
        document: { url, contentType: contentTypeOf(headers), body },
      };
    }
  }
}
