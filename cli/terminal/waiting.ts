// What a terminal shows of any command that takes a while: how far it has read, and for how long it has run.
import { subscribe } from "node:diagnostics_channel";
import type { Walked } from "../../shared/crawl/read/results.ts";
import { formatCount } from "../../shared/words.ts";
import { clearLine, isLive, showLine } from "./live.ts";
import { formatSeconds } from "./terminal.ts";

const AFTER_MS = 1500;
const EVERY_MS = 200;

let doing: string | Walked = "Working";
let dueAt = Number.POSITIVE_INFINITY;

function draw(): void {
  const now = performance.now();
  if (now < dueAt) return;
  dueAt = now + EVERY_MS / 2;
  const text =
    typeof doing === "string"
      ? doing
      : `Reading ${doing.what}: ${formatCount(doing.done)} of ${formatCount(doing.total)}`;
  showLine(`${text} · ${formatSeconds(now / 1000)}`);
}

/** It draws too, since work that never waits for the disk lets no timer run. */
export function setDoing(what: string | Walked): void {
  doing = what;
  draw();
}

if (isLive) {
  subscribe("orbweaver:walked", (walked) => setDoing(walked as Walked));
  setInterval(draw, EVERY_MS).unref();
}

export function startWaiting(): void {
  dueAt = AFTER_MS;
}

/** At a command's end, and for one that serves, or has a line of its own. */
export function stopWaiting(): void {
  dueAt = Number.POSITIVE_INFINITY;
  clearLine();
}
