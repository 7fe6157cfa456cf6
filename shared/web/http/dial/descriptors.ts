import { readFileSync } from "node:fs";

const MAX_SOCKETS = 16_384;
const MAX_ROOM = 256;

function descriptorLimit(): number {
  try {
    return Number(/^Max open files +(\d+)/m.exec(readFileSync("/proc/self/limits", "latin1"))?.[1] ?? Infinity);
  } catch {
    // Not Linux. The report is slower to make, and has no such limit on Windows.
    const report = process.report?.getReport() as { userLimits?: { open_files?: { soft?: unknown } } } | undefined;
    return Number(report?.userLimits?.open_files?.soft) || Infinity;
  }
}

/** How many sockets this process can hold open and still have room for its files and its store. */
export function socketAllowance(limit: number = descriptorLimit()): number {
  const room = Math.min(MAX_ROOM, Math.max(48, limit / 2));
  return Math.max(1, Math.min(MAX_SOCKETS, Math.floor(limit - room)));
}
