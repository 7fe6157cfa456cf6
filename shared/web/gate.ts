export interface GateOptions {
  clock: { now(): number; sleep(ms: number, signal?: AbortSignal): Promise<void> };
  concurrency: number;
  /** Draws the time from one request's start to the next. */
  gap(): number;
  /** Called when a request is about to start. A promise holds it back, and the gate then looks again. */
  beforeStart(): Promise<void> | undefined;
}

/** Lets requests to one host start: so many at once, so far apart, and none while it is paused. */
export class Gate {
  readonly #options: GateOptions;
  readonly #waiters: (() => void)[] = [];
  /** One listener for a signal, since a step waits for a slot once for each of its requests. */
  readonly #watched = new WeakSet<AbortSignal>();
  #active = 0;
  #entering = 0;
  nextAt = 0;

  constructor(options: GateOptions) {
    this.#options = options;
  }

  /** There is room for a request, and nobody asks for it. */
  get hungry(): boolean {
    return this.#entering === 0 && this.#active < this.#options.concurrency;
  }

  /** The slots that are taken. */
  get active(): number {
    return this.#active;
  }

  pauseUntil(at: number): void {
    this.nextAt = Math.max(this.nextAt, at);
  }

  /** Takes a slot, which `leave` gives back. False if the signal aborts, or the host is paused for over `waitMs`. */
  async enter(waitMs: number, signal: AbortSignal): Promise<boolean> {
    const { clock, concurrency, gap, beforeStart } = this.#options;
    this.#entering++;
    try {
      while (!signal.aborted) {
        const wait = this.nextAt - clock.now();
        if (wait > waitMs) return false;
        const hold =
          wait > 0 ? clock.sleep(wait, signal) : this.#active >= concurrency ? this.#freeSlot(signal) : beforeStart();
        if (hold) {
          await hold;
          continue;
        }
        this.#active++;
        const ms = gap();
        if (ms > 0) this.nextAt = clock.now() + ms;
        return true;
      }
      return false;
    } finally {
      this.#entering--;
    }
  }

  leave(): void {
    this.#active--;
    this.#wake();
  }

  readonly #wake = (): void => {
    for (const wake of this.#waiters.splice(0)) wake();
  };

  #freeSlot(signal: AbortSignal): Promise<void> {
    if (!this.#watched.has(signal)) signal.addEventListener("abort", this.#wake);
    this.#watched.add(signal);
    return new Promise((resolve) => this.#waiters.push(resolve));
  }
}
