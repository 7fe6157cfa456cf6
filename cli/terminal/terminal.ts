import { clearLine } from "./live.ts";

/** Controls, and the marks that reorder a line, could make a site's text act on a terminal. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

export const printable = (text: string): string => text.replace(UNPRINTABLE, "\ufffd");

/** For text of several lines. */
export function say(text: string): void {
  clearLine();
  process.stderr.write(`${text.split("\n").map(printable).join("\n")}\n`);
}

export function formatSeconds(seconds: number): string {
  if (seconds < 100) return `${seconds.toFixed(1)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 100 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
