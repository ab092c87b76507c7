import type { AutopilotStore, WarmthStore } from '@daa/spec';

/** Amounts are whole nanodollars, so that sums are exact. */
export const NANO = 1e9;

export interface Account {
  name: string;
  limit: number;
}

export interface Balance {
  /** All that is spent or held. */
  total: number;
  /** The part of the total that living processes have yet to settle. */
  held: number;
}

export interface Hold {
  settle(spent: number): Promise<void>;
}

/** A hold that its process has not renewed for this long will never be settled, so nobody waits for it. */
export const HOLD_LEASE_MS = 10_000;

/**
 * One running total an account. A hold is added at once and corrected when it is settled,
 * so the holds of a process that dies stay counted as spent.
 */
export interface Ledger {
  /** Adds the amount to all the accounts if it fits under every limit, and otherwise to none. */
  hold(accounts: readonly Account[], amount: number): Promise<Hold | undefined>;
  balances(accounts: readonly Account[]): Promise<Balance[]>;
  /** Extends the lease of this process's holds. */
  renew(): Promise<void>;
}

export interface Tally {
  day: string;
  field: string;
  amount: number;
}

/** Whole numbers that are only added to, by day. */
export interface Tallies {
  /** Adds all the amounts or none. After a failure, they may be sent again under the same id, and count once. */
  add(id: string, day: string, amounts: ReadonlyMap<string, number>): void | Promise<void>;
  read(days: readonly string[]): Tally[] | Promise<Tally[]>;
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
  tallies: Tallies;
  memory: Memory;
  warmth?: WarmthStore;
  autopilot: AutopilotStore;
  isReachable(): boolean;
  close(): void;
}

export function storeOfRoute(route: string, { autopilot }: Stores): AutopilotStore {
  return {
    get: (key) => autopilot.get(`${route}:${key}`),
    swap: (key, expected, next) => autopilot.swap(`${route}:${key}`, expected, next),
  };
}

export function memoryWithin(scope: string, memory: Memory, onRead: (length: number) => void): Memory {
  return {
    async get(keys) {
      const values = await memory.get(keys.map((key) => `${scope}:${key}`));
      onRead(values.reduce((length, value = '') => length + value.length, 0));
      return values;
    },
    set: (key, value) => memory.set(`${scope}:${key}`, value),
    isEmpty: () => memory.isEmpty(),
  };
}
