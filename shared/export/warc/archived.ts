// What goes into an archive: each page as it was served and, so that it can be replayed, what it asked for itself.
import { LRUCache } from "lru-cache";
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import { sha256, shortHash } from "../../crawl/stored/keys.ts";
import { MAX_PACKED_BODY_BYTES } from "../../crawl/stored/pack.ts";
import type { OwnResponse } from "../../crawl/stored/rendering.ts";
import { withoutFragment } from "../../web/url.ts";
import type { Archive, Exchange } from "../../web/warc/exchange.ts";
import { readEach } from "../common/bodies.ts";

export interface Archived {
  page: StoredPage;
  exchange: Exchange;
}

/** Forgetting one only writes it twice. */
const REMEMBERED = 50_000;

/** A file is named by its hash. */
const hashOf = ({ file, body }: OwnResponse): string => file?.slice(file.lastIndexOf("/") + 1) ?? sha256(body);

/** An answer that many pages got, such as a script, comes once. */
export async function* archived(
  results: Results,
  wanted: (page: StoredPage) => boolean,
  archive: Archive,
  now: string,
): AsyncGenerator<Archived> {
  const written = new LRUCache<string, true>({ max: REMEMBERED });
  function isNew(own: OwnResponse): boolean {
    const key = shortHash(JSON.stringify([own.url, own.method, own.requestBody, own.status, hashOf(own)]));
    const isKnown = written.get(key);
    written.set(key, true);
    return !isKnown;
  }

  async function read(page: StoredPage): Promise<Archived | undefined> {
    const answer = await results.packed(page);
    if (!answer) return undefined;
    const { fetchedAt = now, method, requestBody, sha256, bytes = answer.record.length } = page.record;
    // A route was never sent, and a replay tool looks its page up without it.
    const url = withoutFragment(page.record.url);
    const cutAt = sha256 ? undefined : MAX_PACKED_BODY_BYTES;
    return { page, exchange: { archive, url, fetchedAt, method, requestBody, answer, bytes, cutAt } };
  }

  for await (const one of readEach(results, wanted, read)) {
    const { page } = one;
    // What a damaged page asked for is of no use without it.
    if (page.rendering && !(await results.response(page))) continue;
    yield one;
    if (!page.rendering) continue;
    for await (const own of results.ownResponses(page, isNew)) {
      const { url, method, requestBody, status, headers, fetchedAt = now } = own;
      // A copy, or the buffer that holds all the page's answers would go to a thread with each.
      const answer = { status, headers, body: Buffer.from(own.body) };
      yield { page, exchange: { archive, url, fetchedAt, method, requestBody, answer, bytes: own.body.length } };
    }
  }
}
