// The links to one URL, from an index that tells which packs may hold any.
import { crc32 } from "node:zlib";
import { keeper, type Pausing } from "../../crawl/read/kept.ts";
import type { PageLinks, Results } from "../../crawl/read/results.ts";
import { eachLogLine, type LogRange, readAhead } from "../../crawl/stored/log.ts";
import { withScheme } from "../../web/address.ts";
import { withoutFragment } from "../../web/url.ts";

const PACKS_AHEAD = 8;

interface Indexed extends LogRange {
  last: string;
  /** Of the URLs that it links to. Unset if it may be damaged, so that every reader meets that. */
  hashes?: Uint32Array;
}

interface Index {
  packs: Indexed[];
  /** For a URL, those that redirect to it. */
  sources: Map<string, string[]>;
}

const indexOf = keeper((): Index => ({ packs: [], sources: new Map() }));
const hashOf = (url: string): number => crc32(withoutFragment(url));

async function pagesIn(results: Results, range: LogRange): Promise<PageLinks[]> {
  const pages: PageLinks[] = [];
  for await (const page of results.within(range).links()) pages.push(page);
  return pages;
}

async function* extend(results: Results, { packs, sources }: Index, after?: string): AsyncGenerator<string> {
  async function* ranges(): AsyncGenerator<Indexed> {
    for await (const { key, records } of eachLogLine(results.ports.store(results.crawl.run), after)) {
      if (records) yield { after, last: key };
      after = key;
    }
  }
  const read = async (range: Indexed) => ({ range, pages: await pagesIn(results, range) });
  for await (const { range, pages } of readAhead(ranges(), PACKS_AHEAD, read)) {
    const urls = new Set<string>();
    for (const { from, links, images, assets, fragments, invalid } of pages) {
      for (const list of [links, images, assets, fragments, invalid.map(([, to]) => to)])
        for (const to of list) urls.add(to);
      const { outcome, location, url } = from.record;
      if (outcome === "redirect" && location && !sources.get(location)?.push(url)) sources.set(location, [url]);
    }
    packs.push({ ...range, hashes: pages.length ? Uint32Array.from(new Set([...urls].map(hashOf))) : undefined });
    yield range.last;
  }
}

export interface Inbound {
  wanted(to: string): boolean;
  /** The pages that may hold such links, by pack. Each `cursor` resumes after its group. */
  groups(cursor?: string): AsyncGenerator<{ pages: PageLinks[]; cursor: string }>;
}

/** Takes a URL as a user types it, and an unparsable one as it is written. Undefined if the indexing has paused. */
export async function inboundOf(results: Results, typed: string, options: Pausing): Promise<Inbound | undefined> {
  const index = await indexOf(results, "", (found, place) => extend(results, found, place), options);
  if (!index) return undefined;
  const urls = new Set([typed, URL.parse(typed.includes("://") ? typed : withScheme(typed))?.href ?? typed]);
  for (const url of urls) for (const source of index.sources.get(url) ?? []) urls.add(source);
  const sought = new Set([...urls].map(hashOf));
  return {
    wanted: (to) => urls.has(to) || urls.has(withoutFragment(to)),
    async *groups(cursor = "") {
      for (const { hashes, ...range } of index.packs) {
        if (range.last > cursor && (hashes?.some((hash) => sought.has(hash)) ?? true))
          yield { pages: await pagesIn(results, range), cursor: range.last };
      }
    },
  };
}
