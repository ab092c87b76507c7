import { DaaError, errorMessage, type Budget } from '@daa/spec';
import type { Allowance, Log } from '../settings.ts';
import type { Account, Ledger } from './stores.ts';

const NANO = 1e9;
/** How much of an ISO date names the period. */
const DATE_LENGTHS = { day: 10, month: 7, ever: 0 };

interface BudgetStanding {
  name: string;
  period: Allowance['period'];
  limitUsd: number;
  /** Includes what is held for calls in progress. */
  spentUsd: number;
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

  /** Undefined when nothing limits this spender. */
  of(spender?: string): Budget | undefined {
    const names = ['total', spender].filter((name): name is string => name !== undefined && this.#limited.has(name));
    if (names.length === 0) return undefined;
    return {
      reserve: async (usd) => {
        // A hold is settled in the period in which it was made.
        const accounts = this.#accounts(names);
        const held = Math.ceil(usd * NANO);
        if (!(await failClosed(() => this.#ledger.hold(accounts, held)))) return undefined;
        return { settle: (spentUsd) => this.#correct(accounts, Math.round(spentUsd * NANO) - held) };
      },
      remainingUsd: async () =>
        Math.min(...(await this.standings(names)).map(({ limitUsd, spentUsd }) => limitUsd - spentUsd)),
    };
  }

  async standings(names = [...this.#limited.keys()]): Promise<BudgetStanding[]> {
    if (names.length === 0) return [];
    const totals = await failClosed(() => this.#ledger.totals(this.#accounts(names)));
    return names.map((name, index) => {
      const { period, budgetUsd } = this.#limited.get(name)!;
      return { name, period, limitUsd: budgetUsd!, spentUsd: totals[index]! / NANO };
    });
  }

  #accounts(names: string[]): Account[] {
    const date = new Date(this.#clock()).toISOString();
    return names.map((name) => {
      const { period, budgetUsd } = this.#limited.get(name)!;
      return { name: `${name}:${date.slice(0, DATE_LENGTHS[period]) || period}`, limit: Math.round(budgetUsd! * NANO) };
    });
  }

  // The answer is paid for, so the client gets it even if the books cannot be corrected.
  async #correct(accounts: Account[], amount: number): Promise<void> {
    try {
      await this.#ledger.adjust(accounts, amount);
    } catch (error) {
      this.#log(`A hold could not be settled, and stays counted as spent: ${errorMessage(error)}`);
    }
  }
}

async function failClosed<Result>(work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (cause) {
    throw new DaaError('budget-unavailable', `The budget cannot be checked: ${errorMessage(cause)}`, { cause });
  }
}
