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
  /**
   * Set where the queue must stay short. Batches are then full whatever a host's pace, and a step of a slow host holds
   * this many entries, asks for the first few, and plans the rest anew.
   */
  window?: number;
  /** Takes this one's place in a crawl that has lanes. */
  lanes?: LaneBudget;
}

export interface LaneBudget extends Budget {
  /** Entries a step of a lane. */
  urls: number;
  /** In flight at once, over all of its hosts. */
  requests: number;
  /** How many lanes one lane sends to. */
  fanOut: number;
  /** A lane waits no longer for an answer. */
  patienceMs: number;
}
