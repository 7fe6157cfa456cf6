// A site in a folder of a shared host keeps its sitemap in that folder. It is asked for once the host has shown none.
import type { Run } from "../run.ts";
import type { Entry, Row } from "../stored/model.ts";
import type { Found, Leftover } from "../stored/pack.ts";

type LookUp = Extract<Entry, { kind: "sitemaps" }>;

const MAX_REDIRECTS = 5;
const FIRST_WAIT_MS = 100;
/** About six seconds in all. Asking without knowing costs one request, so it is not worth holding the crawl longer. */
const MAX_WAITS = 7;

/** Undefined while the answer is still to come. */
async function isSitemap(
  { store }: Pick<Run, "store">,
  first: string,
  foundOn: (row: Row) => Promise<Found | undefined>,
): Promise<boolean | undefined> {
  for (let url: string | undefined = first, hop = 0; url && hop <= MAX_REDIRECTS; hop++) {
    const [row]: (Row | undefined)[] = await store.rows([url], "strong");
    if (!row?.record) return undefined;
    const found = row.record.page.outcome === "ok" ? await foundOn(row) : undefined;
    if (found?.listed || found?.sitemaps) return true;
    url = row.record.page.location;
  }
  return false;
}

/** The folder's sitemap if the host has none; or the entry again, to wait for the host's answer. */
export async function lookInFolder(
  run: Pick<Run, "store" | "ports">,
  entry: LookUp,
  foundOn: (row: Row) => Promise<Found | undefined>,
): Promise<{ url?: string; later?: Leftover }> {
  const { origin, folder, waits = 0 } = entry;
  const hostHasOne = await isSitemap(run, `${origin}/sitemap.xml`, foundOn);
  if (hostHasOne) return {};
  if (hostHasOne === false || waits >= MAX_WAITS) return { url: `${origin}${folder}sitemap.xml` };
  const notBefore = waits ? run.ports.clock.now() + FIRST_WAIT_MS * 2 ** (waits - 1) : undefined;
  return { later: { entries: [{ ...entry, waits: waits + 1 }], notBefore } };
}
