import type { WarmthStore } from '@daa/spec';

/** Amounts are whole nanodollars, so that sums are exact. */
export interface Account {
  name: string;
  limit: number;
}

/**
 * One running total an account. A hold is added at once and corrected when it is settled,
 * so the holds of a process that dies stay counted as spent.
 */
export interface Ledger {
  /** Adds the amount to all the accounts if it fits under every limit, and otherwise to none. */
  hold(accounts: readonly Account[], amount: number): boolean | Promise<boolean>;
  adjust(accounts: readonly Account[], amount: number): void | Promise<void>;
  totals(accounts: readonly Account[]): number[] | Promise<number[]>;
}

/** Text that may be forgotten. Writing never fails. */
export interface Memory {
  get(keys: readonly string[]): Promise<(string | undefined)[]>;
  set(key: string, value: string): Promise<void>;
  /** True only when that is known without asking anyone. */
  isEmpty(): boolean;
}

/** What outlives a request: on this machine, or shared by replicas. */
export interface Stores {
  ledger: Ledger;
  memory: Memory;
  warmth?: WarmthStore;
  isReachable(): boolean;
  close(): void;
}

export function memoryWithin(scope: string, memory: Memory): Memory {
  return {
    get: (keys) => memory.get(keys.map((key) => `${scope}:${key}`)),
    set: (key, value) => memory.set(`${scope}:${key}`, value),
    isEmpty: () => memory.isEmpty(),
  };
}
