// How fast a running crawl goes, and what holds it up.
import type { Counter, Crawl, Status } from "../stored/model.ts";
import type { Ports } from "../stored/ports.ts";
import { readWaits } from "../stored/waits.ts";

const WINDOW_MS = 60_000;
/** The rate of a slow crawl comes from so many steps, however long ago they were. */
const FEWEST_LINES = 3;
const MOST_LINES = 100;

export type Motion = Pick<Status, "pagesPerSecond" | "waiting">;

export async function motionOf(ports: Ports, { run }: Crawl, { state, startedAt }: Counter): Promise<Motion> {
  if (state !== "running") return {};
  const [store, now] = [ports.store(run), ports.clock.now()];
  const [latest, waiting] = await Promise.all([store.latestLog(MOST_LINES + 1), readWaits(store, now)]);
  const lines = latest.filter(({ at }) => at >= startedAt);
  const recent = lines.slice(0, MOST_LINES).filter(({ at }, index) => index < FEWEST_LINES || now - at <= WINDOW_MS);
  // A line's pages were fetched in the time since the line before it.
  const since = lines[recent.length]?.at ?? startedAt;
  const pages = recent.reduce((sum, { records }) => sum + records, 0);
  return { pagesPerSecond: Number(((pages * 1000) / Math.max(1000, now - since)).toPrecision(3)), waiting };
}
