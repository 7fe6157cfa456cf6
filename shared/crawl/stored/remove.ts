// Deletes all that a crawl has stored.
import { blobKeys } from "./keys.ts";
import type { Crawl } from "./model.ts";
import type { Blobs, Ports } from "./ports.ts";
import { removeAll } from "./stash.ts";

export async function removeObjects(blobs: Blobs, run: string, isLate = () => false): Promise<void> {
  await blobs.remove([
    blobKeys.fetchSecrets(run),
    blobKeys.laterFetchSecrets(run),
    blobKeys.inheritedSecrets(run),
    blobKeys.session(run),
    blobKeys.sealKey(run),
    blobKeys.webhookSecret(run),
  ]);
  async function* keys(): AsyncGenerator<string> {
    for await (const key of blobs.list(blobKeys.crawl(run))) {
      if (isLate()) return;
      yield key;
    }
  }
  await removeAll(blobs, keys());
}

/** The crawl item goes last, so that a delete which was cut short, or stopped by `isLate`, can be repeated. */
export async function removeCrawl(ports: Ports, crawl: Crawl, isLate = () => false): Promise<void> {
  const store = ports.store(crawl.run);
  const counter = await store.counter();
  if (counter) await store.end("cancelled", counter.pass, ports.clock.now());
  await ports.quiesce?.(crawl);
  await store.purge(isLate);
  await removeObjects(ports.blobs, crawl.run, isLate);
  if (!isLate()) await ports.catalog.remove(crawl);
}
