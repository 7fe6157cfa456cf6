// What a comparison needs of a page that its row does not hold. It is read from the pack, so any crawl can be compared.
import { cachedLoader } from "../../memoize.ts";
import { shortHash } from "../stored/keys.ts";
import { type Found, readSection } from "../stored/pack.ts";
import type { Blobs, Store } from "../stored/ports.ts";
import { DamageError } from "../stored/stash.ts";

/** A row's key, and the batch that recorded it. */
export interface Place {
  key: string;
  batch: string;
}

export interface PackReader {
  itemsHash(place: Place): Promise<string>;
  found(place: Place): Promise<Found>;
}

/** Empty for no items. */
export const hashOfItems = (items: string[] = []): string => (items.length ? shortHash(items.join("\n")) : "");

export function packReader(blobs: Blobs, store: Store): PackReader {
  // Hashes are small, and lists of links are not.
  const hashes = cachedLoader(200, readHashes);
  const finds = cachedLoader(8, readFinds);

  async function open(batch: string) {
    const [state] = await store.batches([batch]);
    if (!state?.pack) throw new DamageError(batch, `the batch ${batch} has no pack`);
    return { pack: state.pack, ...(await readSection(blobs, state.pack, "results")) };
  }

  async function readHashes(batch: string): Promise<Map<string, string>> {
    const { pack, results } = await open(batch);
    const items = results.some((result) => result.items) ? (await readSection(blobs, pack, "items")).items : [];
    return new Map(results.map(({ key, items: count = 0 }) => [key, hashOfItems(items.splice(0, count))]));
  }

  async function readFinds(batch: string): Promise<Map<string, Found>> {
    const { pack, results } = await open(batch);
    const { found } = await readSection(blobs, pack, "links");
    return new Map(results.map(({ key }, at) => [key, found[at] ?? {}]));
  }

  return {
    itemsHash: async ({ key, batch }) => (await hashes(batch)).get(key) ?? "",
    found: async ({ key, batch }) => (await finds(batch)).get(key) ?? {},
  };
}
