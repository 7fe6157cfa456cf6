import { randomFillSync } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import type { Clock } from "../../crawl/stored/ports.ts";

export const systemClock: Clock = {
  now: Date.now,
  // An abort ends the sleep, and is no error.
  sleep: (ms, signal) => setTimeout(ms, undefined, { signal }).catch(() => {}),
};

const drawn = new Uint32Array(1024);
let next = drawn.length;

/** From the system's secure source. A page takes six, and `randomInt` would spend most of its time on checks. */
export function systemRandom(): number {
  if (next === drawn.length) {
    randomFillSync(drawn);
    next = 0;
  }
  return (((drawn[next++] as number) >>> 11) + (drawn[next++] as number) * 2 ** 21) / 2 ** 53;
}
