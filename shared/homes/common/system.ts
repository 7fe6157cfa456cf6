import { randomInt } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import type { Clock } from "../../crawl/stored/ports.ts";

export const systemClock: Clock = {
  now: Date.now,
  // An abort ends the sleep, and is no error.
  sleep: (ms, signal) => setTimeout(ms, undefined, { signal }).catch(() => {}),
};

const RANGE = 2 ** 47;
export const systemRandom = (): number => randomInt(RANGE) / RANGE;
