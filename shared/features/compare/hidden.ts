// Which URLs an earlier crawl may have missed. A running crawl knows one page that leads to each, and goes by that.

import { hidesLinks } from "../../crawl/read/missed.ts";
import type { PackReader } from "../../crawl/read/packed.ts";
import type { Row } from "../../crawl/stored/model.ts";
import type { Store } from "../../crawl/stored/ports.ts";
import { unlessDamaged } from "../../crawl/stored/stash.ts";
import { versionOf } from "./change.ts";

/** `keys` have no record in the earlier crawl, whose packs `packs` reads. */
export async function findHidden(own: Store, earlier: Store, packs: PackReader, keys: string[]): Promise<Set<string>> {
  /** Those of a page's children that the earlier crawl did not see there, or saw and did not follow. */
  async function hiddenBy({ key, record }: Row, before: Row | undefined, children: string[]): Promise<string[]> {
    if (!record) return [];
    if (!before?.record) return record.page.change === "unknown" ? children : [];
    if (hidesLinks(versionOf(before.record), before.reach.role, versionOf(record))) return children;
    const found = await unlessDamaged(packs.found({ key, batch: before.record.batch }));
    if (!found) return children;
    const { links, unfollowed, images, assets, listed, redirect } = found;
    const seen = new Set([links, unfollowed, images, assets, listed, redirect?.url].flat());
    return children.filter((child) => seen.has(child));
  }

  const families = new Map<string, string[]>();
  for (const row of await own.rows(keys, "strong")) {
    const parent = row?.reach.parent;
    if (row && parent) families.set(parent, [...(families.get(parent) ?? []), row.key]);
  }
  const hidden = await Promise.all(
    [...families].map(async ([parent, children]) => {
      const [now, then] = await Promise.all([own.rowsOf(parent), earlier.rowsOf(parent)]);
      const before = new Map(then.map((row) => [row.key, row]));
      return Promise.all(now.map((row) => hiddenBy(row, before.get(row.key), children)));
    }),
  );
  return new Set(hidden.flat(2));
}
