export interface Tallied {
  reason: string;
  count: number;
  /** The first place where it happened. */
  first: string;
}

const MAX_REASONS = 30;

/** Counts what happened to rows, so that a log of millions gives a report of a few lines. */
export class Tally {
  readonly #counts = new Map<string, Tallied>();

  add(reason: string, place: string): void {
    // Reasons that differ only in a position are the same reason.
    const kind = reason.replace(/\[\d+\]|(position|column) \d+/g, '');
    const isListed = this.#counts.has(kind) || this.#counts.size < MAX_REASONS;
    const key = isListed ? kind : '';
    const tallied = this.#counts.get(key) ?? { reason: isListed ? reason : 'other reasons', count: 0, first: place };
    tallied.count++;
    this.#counts.set(key, tallied);
  }

  list(): Tallied[] {
    return [...this.#counts.values()].sort((first, second) => second.count - first.count);
  }
}
