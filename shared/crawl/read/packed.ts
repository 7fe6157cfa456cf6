// What a comparison needs of a page that its row does not hold. It is read from the pack, so any crawl can be compared.
import { LRUCache } from "lru-cache";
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
  const hashes = new LRUCache({ max: 200, ignoreFetchAbort: true, fetchMethod: readHashes });
  const finds = new LRUCache({ max: 8, ignoreFetchAbort: true, fetchMethod: readFinds });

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
    itemsHash: async ({ key, batch }) => (await hashes.forceFetch(batch)).get(key) ?? "",
    found: async ({ key, batch }) => (await finds.forceFetch(batch)).get(key) ?? {},
  };
}
