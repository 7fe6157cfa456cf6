/** How much one step takes on. Each home has its own. */
export interface Budget {
  /** URLs a batch. */
  batchSize: number;
  /** No request starts later in a step. */
  fetchMs: number;
  /** A longer wait for a host is deferred. */
  waitMs: number;
  packBytes: number;
  /** Distinct URLs offered a step. Every worker of a run must use the same number, or replays would differ. */
  offers: number;
  /** A larger plan goes to an object. */
  inlineBytes: number;
}
