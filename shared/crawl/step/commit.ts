// Makes one attempt's work the batch's: writes its pack, and pins it.
import type { Run } from "../run.ts";
import { blobKeys } from "../stored/keys.ts";
import type { PackRef } from "../stored/model.ts";
import { type Pack, type Packed, readPack, type Sequel, writePack } from "../stored/pack.ts";
import { unlessDamaged } from "../stored/stash.ts";

export interface Committed {
  batch: string;
  ref: PackRef;
  pack: Pack;
}

/** Undefined if the pack is cut or missing. */
export async function reload(run: Pick<Run, "ports">, batch: string, ref: PackRef): Promise<Committed | undefined> {
  const pack = await unlessDamaged(readPack(run.ports.blobs, ref));
  return pack && { batch, ref, pack };
}

/** Returns the pinned pack, which may be a rival's. Undefined if the crawl is deleted, or the rival's pack unreadable. */
export async function commit(
  run: Pick<Run, "id" | "ports" | "store">,
  { id, batch, damaged }: { id: string; batch: string; damaged?: PackRef },
  contents: { pages: Packed[]; sequel: Sequel },
): Promise<Committed | undefined> {
  const { ref, pack } = await writePack(run.ports, blobKeys.pack(run.id, batch, id), contents);
  const pinned = await run.store.pinPack(batch, ref, damaged);
  if (pinned?.key === ref.key) return { batch, ref, pack };
  await run.ports.blobs.remove([ref.key]);
  return pinned && reload(run, batch, pinned);
}
