// What a crawl prints while it runs: a line a page on stdout, and on a terminal a live line on stderr.
import type { Recorded, Status } from "../../shared/crawl/stored/model.ts";
import { counted, formatCount } from "../../shared/words.ts";
import { printable, say } from "./terminal.ts";

const RATE_WINDOW_MS = 10_000;

export function pageLine({ url, method, outcome, status, title, location, reason, detail }: Recorded["page"]): string {
  const target = method ? `${url} (${method})` : url;
  if (outcome === "ok")
    return printable(title ? `found: ${target} ${JSON.stringify(printable(title))}` : `found: ${target}`);
  if (outcome === "redirect") return printable(`redirect: ${target} -> ${location}`);
  if (outcome !== "http-error") return printable(`${outcome}: ${target} (${detail ? `${reason}: ${detail}` : reason})`);
  return printable(status === 404 || status === 410 ? `not found: ${target}` : `error: ${target} (${status})`);
}

export class ProgressView {
  readonly #live = process.stderr.isTTY && process.env.TERM !== "dumb";
  readonly #samples: { at: number; done: number }[] = [];
  #line = "";

  show({ counts }: Status, lines: string[]): void {
    if (lines.length && process.stdout.writable) {
      this.clear();
      process.stdout.write(`${lines.join("\n")}\n`);
    }
    if (!this.#live) return;
    const now = { at: Date.now(), done: counts.total - counts.pending };
    this.#samples.push(now);
    while (now.at - (this.#samples[0] ?? now).at > RATE_WINDOW_MS) this.#samples.shift();
    const [first = now] = this.#samples;
    const rate = ((now.done - first.done) * 1000) / Math.max(1000, now.at - first.at);
    const line = [
      `${formatCount(now.done)} done`,
      `${formatCount(counts.pending)} pending`,
      `${rate.toFixed(rate < 10 ? 1 : 0)}/s`,
      counted(counts.httpError + counts.failed, "error"),
    ].join(" · ");
    if (line !== this.#line) process.stderr.write(`\r${line.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
    this.#line = line;
  }

  notice(text: string): void {
    this.clear();
    say(text);
  }

  clear(): void {
    if (this.#line) process.stderr.write("\r\x1b[K");
    this.#line = "";
  }
}
