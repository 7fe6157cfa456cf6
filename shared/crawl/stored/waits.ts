// Why a crawl waits. Workers leave notes that expire by themselves, and the status reads those that hold.
import { shortHash } from "./keys.ts";
import type { Wait } from "./model.ts";
import type { Store } from "./ports.ts";

/** The notes lie among the hosts' states, and no host's name starts with this. */
const PREFIX = "?";
/** A fixed number, so that a broad crawl's notes are soon read. Of two hosts in one slot, the longer wait stays. */
const SLOTS = 256;
const MOST_SHOWN = 10;

interface Note extends Pick<Wait, "host" | "reason"> {
  until?: number;
  expiresAt: number;
}

export const noteWait = (store: Pick<Store, "putHost">, note: Note): Promise<void> =>
  store.putHost(
    PREFIX + (Number.parseInt(shortHash(note.host).slice(0, 4), 16) % SLOTS),
    JSON.stringify(note),
    note.expiresAt,
  );

/** The longest first. */
export async function readWaits(store: Store, now: number): Promise<Wait[]> {
  const notes: Note[] = (await store.hosts(PREFIX)).map((text) => JSON.parse(text));
  return notes
    .filter(({ expiresAt }) => expiresAt > now)
    .sort((a, b) => b.expiresAt - a.expiresAt)
    .slice(0, MOST_SHOWN)
    .map(({ host, reason, until = 0 }) => ({
      host,
      reason,
      ...(until > now && { until: new Date(until).toISOString() }),
    }));
}
