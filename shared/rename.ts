import { renameSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const WAITS_MS = [10, 20, 50, 100, 200, 500, 1000, 2000];
const HELD = ["EPERM", "EACCES", "EBUSY"];

/** On Windows a rename fails for a moment while a virus scanner or an indexer has the file open. */
export async function renamePatiently(from: string, to: string): Promise<void> {
  for (const ms of [...(process.platform === "win32" ? WAITS_MS : []), undefined]) {
    try {
      return renameSync(from, to);
    } catch (error) {
      if (ms === undefined || !HELD.includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
      await sleep(ms);
    }
  }
}
