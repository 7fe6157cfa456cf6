// What a crawl prints while it runs: a line a page on stdout, and on a terminal a live line on stderr.
import { secondsLeft, waitText } from "../../shared/crawl/read/motion-words.ts";
import type { Recorded, Status } from "../../shared/crawl/stored/model.ts";
import { counted, formatCount } from "../../shared/words.ts";
import { isLive, showLine } from "./live.ts";
import { formatSeconds, printable } from "./terminal.ts";

export function pageLine({ url, method, outcome, status, title, location, reason, detail }: Recorded["page"]): string {
  const target = method ? `${url} (${method})` : url;
  if (outcome === "ok")
    return printable(title ? `found: ${target} ${JSON.stringify(printable(title))}` : `found: ${target}`);
  if (outcome === "redirect") return printable(`redirect: ${target} -> ${location}`);
  if (outcome !== "http-error") return printable(`${outcome}: ${target} (${detail ? `${reason}: ${detail}` : reason})`);
  return printable(status === 404 || status === 410 ? `not found: ${target}` : `error: ${target} (${status})`);
}

export function showCrawl(status: Status, lines: string[]): void {
  if (lines.length && process.stdout.writable) process.stdout.write(`${lines.join("\n")}\n`);
  if (!isLive) return;
  const { counts, pagesPerSecond: rate = 0, waiting = [] } = status;
  const left = secondsLeft(status);
  const line = [
    `${formatCount(counts.total - counts.pending)} done`,
    `${formatCount(counts.pending)} pending`,
    `${rate.toFixed(rate < 10 ? 1 : 0)}/s`,
    counted(counts.httpError + counts.failed, "error"),
    ...(left === undefined ? [] : [`${formatSeconds(left)} left`]),
    ...waiting.slice(0, 1).map((wait) => printable(waitText(wait, formatSeconds))),
  ].join(" · ");
  showLine(line);
}
