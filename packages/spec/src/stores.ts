export interface Reservation {
  /** Replaces the amount held by the amount spent. Call it exactly once. */
  settle(spentUsd: number): Promise<void>;
}

/** A limit on spending that concurrent steps, or whole processes, can share. */
export interface Budget {
  /**
   * Holds the amount atomically, or resolves to undefined when it does not fit.
   * Rejects with the code `budget-unavailable` when the store cannot be reached, so that nothing is spent.
   */
  reserve(usd: number): Promise<Reservation | undefined>;
  /** The limit, less all that is spent or held. */
  remainingUsd(): Promise<number>;
  /** What calls in progress hold. A step that would fit once they settle waits for them. */
  heldUsd?(): Promise<number>;
}

/** Remembers which prompt prefixes each vendor still has cached. A key is a hash of a model and a prefix. */
export interface WarmthStore {
  /** For each key, the number of tokens cached, or 0. */
  get(keys: readonly string[]): Promise<number[]>;
  set(key: string, tokens: number, ttlMs: number): Promise<void>;
}
