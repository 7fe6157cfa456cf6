import { randomInt } from "node:crypto";
import type { Clock } from "../../crawl/stored/ports.ts";

export const systemClock: Clock = {
  now: Date.now,
  sleep: (ms, signal) =>
    new Promise((resolve) => {
      if (signal?.aborted) return resolve();
      const wake = (): void => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", wake);
        resolve();
      };
      const timer = setTimeout(wake, ms);
      signal?.addEventListener("abort", wake);
    }),
};

const RANGE = 2 ** 47;
export const systemRandom = (): number => randomInt(RANGE) / RANGE;
