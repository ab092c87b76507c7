import { DaaError, errorMessage, type Budget } from '@daa/spec';
import type { Allowance, Log } from '../settings.ts';
import { NANO, type Account, type Hold, type Ledger } from './stores.ts';

/** How much of an ISO date names the period. */
const DATE_LENGTHS = { day: 10, month: 7 };

export interface BudgetStatus {
  name: string;
  period: Allowance['period'];
  limitUsd: number;
  /** The limit, less all that is spent or held. */
  remainingUsd: number;
  /** What calls in progress hold. */
  heldUsd: number;
}

/** The gateway's budgets by name. Whatever is charged to one is charged to `total` too. */
export class Budgets {
  readonly #ledger: Ledger;
  readonly #limited: Map<string, Allowance>;
  readonly #clock: () => number;
  readonly #log: Log;

  constructor(ledger: Ledger, allowances: [string, Allowance][], clock: () => number, log: Log) {
    this.#ledger = ledger;
    this.#limited = new Map(allowances.filter(([, { budgetUsd }]) => budgetUsd !== undefined));
    this.#clock = clock;
    this.#log = log;
  }

  /** One budget that charges all these spenders. Undefined when nothing limits them. */
  of(...spenders: string[]): Budget | undefined {
    const names = ['total', ...spenders].filter((name) => this.#limited.has(name));
    if (names.length === 0) return undefined;
    // Questions asked together get one reading, so that a hold cannot fall between what remains and what is held.
    let reading: Promise<BudgetStatus[]> | undefined;
    const read = (): Promise<BudgetStatus[]> => {
      if (!reading) queueMicrotask(() => (reading = undefined));
      return (reading ??= this.statuses(names));
    };
    return {
      reserve: async (usd) => {
        // A hold is settled in the period in which it was made.
        const hold = await this.#ledger.hold(this.#accounts(names), Math.ceil(usd * NANO)).catch(failClosed);
        return hold && { settle: (spentUsd) => this.#settle(hold, spentUsd) };
      },
      remainingUsd: async () => least(await read(), ({ remainingUsd }) => remainingUsd),
      async heldUsd() {
        // Only the tightest budget counts, and that may be another one once the holds are gone.
        const statuses = await read();
        const withoutHolds = least(statuses, ({ remainingUsd, heldUsd }) => remainingUsd + heldUsd);
        return withoutHolds - least(statuses, ({ remainingUsd }) => remainingUsd);
      },
    };
  }

  async statuses(names = [...this.#limited.keys()]): Promise<BudgetStatus[]> {
    if (names.length === 0) return [];
    const balances = await this.#ledger.balances(this.#accounts(names)).catch(failClosed);
    return names.map((name, index) => {
      const { period, budgetUsd = 0 } = this.#limited.get(name)!;
      const { total, held } = balances[index]!;
      return { name, period, limitUsd: budgetUsd, remainingUsd: budgetUsd - total / NANO, heldUsd: held / NANO };
    });
  }

  #accounts(names: string[]): Account[] {
    return names.map((name) => {
      const { period, budgetUsd } = this.#limited.get(name)!;
      const span = period === 'ever' ? period : new Date(this.#clock()).toISOString().slice(0, DATE_LENGTHS[period]);
      return { name: `${name}:${span}`, limit: Math.round(budgetUsd! * NANO) };
    });
  }

  // The answer is paid for, so the client gets it even if the ledger cannot be corrected.
  async #settle(hold: Hold, spentUsd: number): Promise<void> {
    try {
      await hold.settle(Math.round(spentUsd * NANO));
    } catch (error) {
      this.#log(`A hold could not be settled, and stays counted as spent: ${errorMessage(error)}`);
    }
  }
}

function least(statuses: BudgetStatus[], amount: (status: BudgetStatus) => number): number {
  return Math.min(...statuses.map(amount));
}

function failClosed(cause: unknown): never {
  throw new DaaError('budget-unavailable', `The budget cannot be checked: ${errorMessage(cause)}`, { cause });
}
