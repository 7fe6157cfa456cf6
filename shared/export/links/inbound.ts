// The links to one URL, from an index that tells which packs may hold any.
import { crc32 } from "node:zlib";
import { keeper, type Pausing } from "../../crawl/read/kept.ts";
import type { PageLinks, Results } from "../../crawl/read/results.ts";
import { eachLogLine, type LogRange, readAhead } from "../../crawl/stored/log.ts";
import { withScheme } from "../../web/address.ts";
import { withoutFragment } from "../../web/url.ts";

const PACKS_AHEAD = 8;

interface Pack extends LogRange {
  last: string;
  batch: string;
}

interface Index {
  /**
   * By their keys in the log, with the hashes of the URLs that they link to.
   * One that may be damaged has no hashes, so that every reader meets that.
   */
  packs: Map<string, Pack & { hashes?: Uint32Array }>;
  /** For a URL, the keys of the rows that have redirected to it. */
  sources: Map<string, string[]>;
}

const indexOf = keeper((): Index => ({ packs: new Map(), sources: new Map() }));
const hashOf = (url: string): number => crc32(withoutFragment(url));

async function pagesIn(results: Results, { after, last, batch }: Pack): Promise<PageLinks[]> {
  const pages: PageLinks[] = [];
  // A slow batch may have landed in the same range since.
  for await (const page of results.within({ after, last }).links()) if (page.from.batch === batch) pages.push(page);
  return pages;
}

async function* packsIn({ ports, crawl }: Results, { after, last }: LogRange): AsyncGenerator<Pack> {
  for await (const { key, records, batch } of eachLogLine(ports.store(crawl.run), after)) {
    if (last !== undefined && key > last) return;
    if (records) yield { after, last: key, batch };
    after = key;
  }
}

async function* extend(results: Results, { packs, sources }: Index, range: LogRange): AsyncGenerator<string> {
  const read = async (pack: Pack) => ({ pack, pages: await pagesIn(results, pack) });
  for await (const { pack, pages } of readAhead(packsIn(results, range), PACKS_AHEAD, read)) {
    const urls = new Set<string>();
    for (const { from, links, images, assets, fragments, invalid } of pages) {
      for (const list of [links, images, assets, fragments, invalid.map(([, to]) => to)])
        for (const to of list) urls.add(to);
      const { outcome, location } = from.record;
      if (outcome === "redirect" && location && !sources.get(location)?.push(from.key))
        sources.set(location, [from.key]);
    }
    const hashes = pages.length ? Uint32Array.from(new Set([...urls].map(hashOf))) : undefined;
    packs.set(pack.last, { ...pack, hashes });
    yield pack.last;
  }
}

export interface Inbound {
  wanted(to: string): boolean;
  /** The pages that may hold such links, by pack. Each `cursor` resumes after its group. */
  groups(cursor?: string): AsyncGenerator<{ pages: PageLinks[]; cursor: string }>;
}

/** Takes a URL as a user types it, and an unparsable one as it is written. Undefined if the indexing has paused. */
export async function inboundOf(results: Results, typed: string, options: Pausing): Promise<Inbound | undefined> {
  const index = await indexOf(
    results,
    "",
    (found, { after, last }, place) => extend(results, found, { after: place ?? after, last }),
    options,
  );
  if (!index) return undefined;
  const urls = new Set([typed, URL.parse(typed.includes("://") ? typed : withScheme(typed))?.href ?? typed]);
  for (const url of urls) {
    // A redirect that only set a cookie is asked for again, and may be a page by now.
    for (const page of await results.lookup(index.sources.get(url) ?? []))
      if (page?.record.outcome === "redirect" && page.record.location === url) urls.add(page.record.url);
  }
  const sought = new Set([...urls].map(hashOf));
  return {
    wanted: (to) => urls.has(to) || urls.has(withoutFragment(to)),
    async *groups(cursor = "") {
      for (const pack of [...index.packs.values()].sort((a, b) => (a.last < b.last ? -1 : 1))) {
        if (pack.last > cursor && (pack.hashes?.some((hash) => sought.has(hash)) ?? true))
          yield { pages: await pagesIn(results, pack), cursor: pack.last };
      }
    },
  };
}
