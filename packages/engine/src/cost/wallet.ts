import { DaaError, errorMessage, type Budget, type Reservation } from '@daa/spec';
import { ROUNDING_USD } from './budget.ts';

/** All the budgets that one step spends from. */
export class Wallet {
  /** What the step has been charged. */
  spentUsd = 0;
  /** Whether other steps held anything when the shared budgets were last short. */
  hasHolds = false;
  readonly #ownLimitUsd: number;
  readonly #shared: readonly Budget[];
  #ownHeldUsd = 0;
  #sharedUsd = Infinity;

  /** Only this step draws on its own limit, whereas concurrent steps draw on the `shared` budgets. */
  constructor(ownLimitUsd: number, shared: readonly Budget[]) {
    this.#ownLimitUsd = ownLimitUsd;
    this.#shared = shared;
  }

  get capped(): boolean {
    return this.#ownLimitUsd < Infinity || this.#shared.length > 0;
  }

  get sharedUsd(): number {
    return this.#sharedUsd;
  }

  /** As last read, less what this step has spent since. Other steps' holds count as free, since they will clear. */
  get availableUsd(): number {
    return Math.max(0, Math.min(this.#ownLimitUsd - this.spentUsd - this.#ownHeldUsd, this.#sharedUsd));
  }

  /** Reads the shared budgets. Holds are looked up only in one that has less than `ampleUsd` left. */
  async refresh(ampleUsd = Infinity): Promise<void> {
    this.hasHolds = false;
    const read = async (budget: Budget): Promise<number> => {
      const firstUsd = await budget.remainingUsd();
      if (firstUsd >= ampleUsd || !budget.heldUsd) return firstUsd;
      const [remainingUsd, heldUsd] = await Promise.all([budget.remainingUsd(), budget.heldUsd()]);
      this.hasHolds ||= heldUsd > 0;
      return remainingUsd + heldUsd;
    };
    const amounts = await Promise.all(this.#shared.map(read)).catch(failClosed);
    if (amounts.length > 0) this.#sharedUsd = Math.min(Number.MAX_VALUE, ...amounts);
  }

  /** Holds the amount in every budget or in none. */
  async reserve(usd: number): Promise<Reservation | undefined> {
    if (usd > this.#ownLimitUsd - this.spentUsd - this.#ownHeldUsd + ROUNDING_USD) return undefined;
    this.#ownHeldUsd += usd;
    const held: Reservation[] = [];
    const settle = async (spentUsd: number): Promise<void> => {
      this.#ownHeldUsd -= usd;
      this.spentUsd += spentUsd;
      this.#sharedUsd -= spentUsd;
      // A store that cannot settle keeps the larger amount held, which is safe, and the paid-for answer is not lost.
      await Promise.allSettled(held.map((reservation) => reservation.settle(spentUsd)));
    };
    try {
      for (const budget of this.#shared) {
        const reservation = await budget.reserve(usd);
        if (!reservation) return undefined;
        held.push(reservation);
      }
      return { settle };
    } catch (cause) {
      return failClosed(cause);
    } finally {
      if (held.length < this.#shared.length) await settle(0);
    }
  }
}

function failClosed(cause: unknown): never {
  if (cause instanceof DaaError) throw cause;
  throw new DaaError('budget-unavailable', `The budget cannot be reached: ${errorMessage(cause)}`, { cause });
}
