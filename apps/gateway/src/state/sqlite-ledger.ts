import { randomUUID } from 'node:crypto';
import type { DatabaseSync, StatementSync } from 'node:sqlite';
import { inTransaction } from './sqlite.ts';
import { HOLD_LEASE_MS, type Account, type Balance, type Hold, type Ledger } from './stores.ts';

const TABLES = `
  CREATE TABLE IF NOT EXISTS accounts (name TEXT PRIMARY KEY, total INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS holds (
    account TEXT, process TEXT, amount INTEGER NOT NULL, expires INTEGER NOT NULL, PRIMARY KEY (account, process)
  ) WITHOUT ROWID`;
const STATEMENTS = {
  read: `SELECT
    (SELECT total FROM accounts WHERE name = $name) AS total,
    (SELECT sum(amount) FROM holds WHERE account = $name AND process != $process AND expires > $now) AS others`,
  writeTotal: 'REPLACE INTO accounts VALUES (?, ?)',
  writeHeld: 'REPLACE INTO holds VALUES (?, ?, ?, ?)',
  dropExpired: 'DELETE FROM holds WHERE expires < ?',
};

/** An account during one batch. */
interface Row {
  total: number;
  heldHere: number;
  heldByOthers: number;
  changed: boolean;
}

interface Operation {
  run(rowOf: (name: string) => Row): unknown;
  resolve(result: never): void;
  reject(error: unknown): void;
}

/**
 * A ledger in a file, which several processes may share. A commit costs more than all else that a request needs,
 * so the operations of one turn of the event loop share one.
 */
export class SqliteLedger implements Ledger {
  readonly #database: () => DatabaseSync;
  readonly #process = randomUUID();
  /** This process's open holds, by account. */
  readonly #held = new Map<string, number>();
  #statements: Record<keyof typeof STATEMENTS, StatementSync> | undefined;
  #batch: Operation[] = [];
  #batchWrites = false;

  constructor(database: () => DatabaseSync) {
    this.#database = database;
  }

  async hold(accounts: readonly Account[], amount: number): Promise<Hold | undefined> {
    const fits = await this.#write((rowOf) => {
      if (!accounts.every(({ name, limit }) => rowOf(name).total + amount <= limit)) return false;
      for (const { name } of accounts) change(rowOf(name), amount, amount);
      return true;
    });
    return fits ? { settle: (spent) => this.#settle(accounts, amount, spent) } : undefined;
  }

  balances(accounts: readonly Account[]): Promise<Balance[]> {
    return this.#enqueue((rowOf) =>
      accounts.map(({ name }) => {
        const { total, heldHere, heldByOthers } = rowOf(name);
        return { total, held: heldHere + heldByOthers };
      }),
    );
  }

  async renew(): Promise<void> {
    if (this.#held.size === 0) return;
    await this.#write((rowOf) => {
      for (const name of this.#held.keys()) change(rowOf(name), 0, 0);
    });
  }

  async #settle(accounts: readonly Account[], amount: number, spent: number): Promise<void> {
    try {
      await this.#write((rowOf) => accounts.forEach(({ name }) => change(rowOf(name), spent - amount, -amount)));
    } catch (error) {
      for (const { name } of accounts) this.#setHeld(name, this.#held.get(name)! - amount);
      throw error;
    }
  }

  #write<Result>(run: (rowOf: (name: string) => Row) => Result): Promise<Result> {
    this.#batchWrites = true;
    return this.#enqueue(run);
  }

  #enqueue<Result>(run: (rowOf: (name: string) => Row) => Result): Promise<Result> {
    if (this.#batch.length === 0) setImmediate(() => this.#runBatch());
    return new Promise((resolve, reject) => this.#batch.push({ run, resolve, reject }));
  }

  #runBatch(): void {
    const [batch, writes] = [this.#batch, this.#batchWrites];
    [this.#batch, this.#batchWrites] = [[], false];
    const rows = new Map<string, Row>();
    try {
      this.#statements ??= this.#prepare();
      const work = (): unknown[] => this.#apply(batch, rows);
      const results = writes ? inTransaction(this.#database(), work) : work();
      for (const [name, { heldHere }] of rows) this.#setHeld(name, heldHere);
      batch.forEach((operation, index) => operation.resolve(results[index] as never));
    } catch (error) {
      for (const operation of batch) operation.reject(error);
    }
  }

  #apply(batch: Operation[], rows: Map<string, Row>): unknown[] {
    const { read, writeTotal, writeHeld } = this.#statements!;
    const now = Date.now();
    const rowOf = (name: string): Row => {
      if (!rows.has(name)) {
        const { total, others } = read.get({ name, process: this.#process, now })!;
        const heldHere = this.#held.get(name) ?? 0;
        rows.set(name, { total: Number(total), heldByOthers: Number(others), heldHere, changed: false });
      }
      return rows.get(name)!;
    };
    const results = batch.map((operation) => operation.run(rowOf));
    for (const [name, { total, heldHere, changed }] of rows) {
      if (!changed) continue;
      writeTotal.run(name, total);
      writeHeld.run(name, this.#process, heldHere, now + HOLD_LEASE_MS);
    }
    return results;
  }

  #setHeld(name: string, amount: number): void {
    if (amount > 0) this.#held.set(name, amount);
    else this.#held.delete(name);
  }

  #prepare(): Record<keyof typeof STATEMENTS, StatementSync> {
    const database = this.#database();
    database.exec(TABLES);
    const entries = Object.entries(STATEMENTS).map(([name, sql]) => [name, database.prepare(sql)]);
    const statements = Object.fromEntries(entries) as Record<keyof typeof STATEMENTS, StatementSync>;
    statements.dropExpired.run(Date.now());
    return statements;
  }
}

function change(row: Row, total: number, held: number): void {
  row.total += total;
  row.heldHere += held;
  row.changed = true;
}
