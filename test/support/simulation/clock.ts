import { setImmediate as quiet } from "node:timers/promises";
import type { Clock } from "../../../shared/crawl/stored/ports.ts";

export const EPOCH = 1_800_000_000_000;

/** Time moves only when everything waits for it, and events of one moment run in the order set. */
export class VirtualClock implements Clock {
  #now = EPOCH;
  /** Latest first. */
  #events: { at: number; run(): void }[] = [];

  now = (): number => this.#now;

  /** Returns a function that calls the event off. */
  after(ms: number, run: () => void): () => void {
    const event = { at: this.#now + Math.max(0, Math.ceil(ms)), run };
    this.#events.splice(this.#events.findLastIndex(({ at }) => at > event.at) + 1, 0, event);
    return () => {
      const index = this.#events.indexOf(event);
      if (index >= 0) this.#events.splice(index, 1);
    };
  }

  sleep = (ms: number, signal?: AbortSignal): Promise<void> =>
    new Promise((resolve) => {
      if (signal?.aborted) return resolve();
      const wake = (): void => {
        signal?.removeEventListener("abort", cut);
        resolve();
      };
      const callOff = this.after(ms, wake);
      const cut = (): void => {
        callOff();
        wake();
      };
      signal?.addEventListener("abort", cut);
    });

  /** Runs events until none is left or `stop` says so, which it is asked after each. */
  async run(stop: () => boolean): Promise<void> {
    await quiet();
    while (!stop()) {
      const event = this.#events.pop();
      if (!event) return;
      this.#now = event.at;
      event.run();
      await quiet();
    }
  }
}
