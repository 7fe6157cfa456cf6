// What a run has cost in this process and not yet written on its counter.
import { AsyncLocalStorage } from "node:async_hooks";
import { LRUCache } from "lru-cache";
import { PRICES, type Unit } from "./prices.ts";

const REMEMBERED_RUNS = 1000;
const SQS_CHUNK_BYTES = 65_536;

export const sqsRequests = (bytes: number): number => Math.max(1, Math.ceil(bytes / SQS_CHUNK_BYTES));

export class Meter {
  private readonly payer = new AsyncLocalStorage<string>();
  private readonly owed = new LRUCache<string, number>({ max: REMEMBERED_RUNS });
  private readonly active: string[] = [];
  private readonly memoryGb: number;
  private readonly now: () => number;
  private accruedAt = 0;

  /** Outside Lambda, time costs nothing. */
  constructor(memoryMb = 0, now: () => number = Date.now) {
    this.memoryGb = memoryMb / 1024;
    this.now = now;
  }

  /** Charges the run for every call that `work` makes, and for its share of the time that passes. */
  async bill<T>(run: string, work: () => Promise<T>): Promise<T> {
    this.accrue();
    this.active.push(run);
    try {
      return await this.payer.run(run, work);
    } finally {
      this.accrue();
      this.active.splice(this.active.indexOf(run), 1);
    }
  }

  charge(unit: Unit, count = 1): void {
    const run = this.payer.getStore();
    if (run !== undefined) this.owe(run, PRICES[unit] * count);
  }

  /** Hands over the run's dollars so far. If they cannot be written, `owe` takes them back. */
  take(run: string): number {
    this.accrue();
    const dollars = this.owed.get(run) ?? 0;
    this.owed.delete(run);
    return dollars;
  }

  owe(run: string, dollars: number): void {
    this.owed.set(run, (this.owed.get(run) ?? 0) + dollars);
  }

  private accrue(): void {
    const now = this.now();
    const dollars = ((now - this.accruedAt) / 1000) * this.memoryGb * PRICES.lambdaGbSecond;
    for (const run of this.active) this.owe(run, dollars / this.active.length);
    this.accruedAt = now;
  }
}
