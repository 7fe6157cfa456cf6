// Users query a batch's items where they lie, so those of a page that `retry` asks for again are taken out of them.
import type { Run } from "../run.ts";
import { blobKeys } from "../stored/keys.ts";
import { readSection } from "../stored/pack.ts";

export const putItems = ({ id, ports }: Run, batch: string, items: string[]): Promise<void> =>
  ports.blobs.put(blobKeys.items(id, batch), Buffer.from([...items, ""].join("\n")), "application/x-ndjson");

/** It goes by the rows, so every attempt comes to the same end. */
export async function dropStaleItems(run: Run, batch: string): Promise<void> {
  const { store, ports } = run;
  const pack = (await store.batches([batch]))[0]?.pack;
  if (!pack) return;
  const { results } = await readSection(ports.blobs, pack, "results");
  const { items } = await readSection(ports.blobs, pack, "items");
  const keys = results.map(({ key }) => key);
  const rows = await store.rows(keys, "strong");
  let next = 0;
  const kept = results.flatMap(({ items: count = 0 }, index) => {
    next += count;
    return rows[index]?.record?.batch === batch ? items.slice(next - count, next) : [];
  });
  // It may be left empty, since a worker has no right to remove it.
  await putItems(run, batch, kept);
}
