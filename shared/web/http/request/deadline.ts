import { FetchError } from "./failure.ts";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** One clock for a whole request. It stands still while the request waits for something of our own. */
export class Deadline {
  /** Why the request was stopped. */
  error: FetchError | undefined;
  readonly #timeoutMs: number;
  #leftMs: number;
  #since = 0;
  #timer: NodeJS.Timeout | undefined;
  #listeners: ((error: FetchError) => void)[] = [];
  #over = false;

  constructor(timeoutMs: number) {
    this.#timeoutMs = timeoutMs;
    this.#leftMs = Math.min(timeoutMs, LONGEST_TIMER_MS);
    this.#run();
  }

  /** Calls back when the request is stopped, and at once if it has been. */
  onStop(listener: (error: FetchError) => void): void {
    if (this.error) listener(this.error);
    else this.#listeners.push(listener);
  }

  stop(error: FetchError): void {
    if (this.#over) return;
    this.error = error;
    const listeners = this.#listeners;
    this.end();
    for (const listener of listeners) listener(error);
  }

  end(): void {
    this.#over = true;
    this.#listeners = [];
    clearTimeout(this.#timer);
  }

  /** Waits, unless the request is stopped first. */
  race<T>(promise: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.onStop(reject);
      promise.then(resolve, reject);
    });
  }

  /** Like `race`, with the clock stopped. A request waits for one thing at a time. */
  async excuse<T>(promise: Promise<T>): Promise<T> {
    clearTimeout(this.#timer);
    this.#leftMs -= performance.now() - this.#since;
    try {
      return await this.race(promise);
    } finally {
      if (!this.#over) this.#run();
    }
  }

  #run(): void {
    this.#since = performance.now();
    this.#timer = setTimeout(
      () => this.stop(new FetchError("timeout", `no whole answer in ${this.#timeoutMs / 1000} s`, true)),
      Math.max(1, Math.ceil(this.#leftMs)),
    );
  }
}
