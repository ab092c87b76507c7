/** Applies stop sequences to text as it arrives, for models that do not take them. */
export class StopFilter {
  hasStopped = false;
  readonly #sequences: string[];
  /** The end of the text so far, where it may be the start of a stop sequence. */
  #held = '';

  constructor(sequences: readonly string[]) {
    this.#sequences = sequences.filter((sequence) => sequence !== '');
  }

  /** Returns the text that is now known to come before any stop sequence. */
  push(piece: string): string {
    if (this.hasStopped) return '';
    const text = this.#held + piece;
    const stopAt = Math.min(...this.#sequences.map((sequence) => text.indexOf(sequence)).filter((at) => at >= 0));
    const holdFrom = this.#startOfPartialMatch(text);
    this.hasStopped = stopAt < Infinity;
    this.#held = this.hasStopped ? '' : text.slice(holdFrom);
    return text.slice(0, this.hasStopped ? stopAt : holdFrom);
  }

  flush(): string {
    const held = this.#held;
    this.#held = '';
    return held;
  }

  #startOfPartialMatch(text: string): number {
    const longest = Math.max(0, ...this.#sequences.map(({ length }) => length));
    let start = Math.max(0, text.length - longest);
    while (start < text.length && !this.#sequences.some((sequence) => sequence.startsWith(text.slice(start)))) start++;
    return start;
  }
}
