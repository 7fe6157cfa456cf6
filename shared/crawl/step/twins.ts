// A twin reads the answer that the first of its kind has stored, so that the site is asked once.

import type { Again } from "../fetch/record.ts";
import type { Run } from "../run.ts";
import { firstKey, rowKey } from "../stored/keys.ts";
import type { FetchEntry, Recorded } from "../stored/model.ts";

/** The first may never get a record, as when the cap cuts it. So after some 13 s a twin asks for itself. */
const WAITS = { firstMs: 100, times: 7 };

/** For each twin that need not ask: the first one's record, or the wait for it. */
export async function findFirsts(
  { store, ports }: Run,
  entries: FetchEntry[],
): Promise<Map<FetchEntry, Recorded | Again>> {
  const found = new Map<FetchEntry, Recorded | Again>();
  const twins = entries.filter(({ request }) => request?.twin);
  const keys = twins.map(({ url, request }) => firstKey(rowKey(url, request)));
  const rows = keys.length ? await store.rows(keys, "strong") : [];
  for (const [index, entry] of twins.entries()) {
    const record = rows[index]?.record;
    const { waits = 0 } = entry;
    if (record?.page.outcome === "ok" || record?.page.status === 404) found.set(entry, record);
    else if (!record && waits < WAITS.times) {
      const notBefore = ports.clock.now() + WAITS.firstMs * 2 ** waits;
      found.set(entry, { again: { ...entry, waits: waits + 1 }, notBefore });
    }
  }
  return found;
}
