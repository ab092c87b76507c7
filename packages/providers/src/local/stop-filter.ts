export interface StopFilter {
  /** Returns true once a stop sequence has been met. */
  push(piece: string): boolean;
  /** Passes on what was held back, and returns the whole text. */
  finish(): string;
}

/** Passes streamed text on up to the first stop sequence, holding back as much as could still become one. */
export function stopFilter(sequences: readonly string[], emit: (text: string) => void): StopFilter {
  const stops = sequences.filter((stop) => stop !== '');
  const holdBack = Math.max(0, ...stops.map((stop) => stop.length - 1));
  let passed = '';
  let held = '';
  let stopped = false;

  function pass(length: number): void {
    const text = held.slice(0, Math.max(0, length));
    held = held.slice(text.length);
    passed += text;
    if (text !== '') emit(text);
  }

  return {
    push(piece) {
      if (stopped) return true;
      held += piece;
      const starts = stops.map((stop) => held.indexOf(stop)).filter((start) => start >= 0);
      stopped = starts.length > 0;
      if (stopped) held = held.slice(0, Math.min(...starts));
      const end = held.length - holdBack;
      const splitsCharacter = /[\uD800-\uDBFF]/.test(held.charAt(end - 1));
      pass(splitsCharacter ? end - 1 : end);
      return stopped;
    },
    finish() {
      pass(held.length);
      return passed;
    },
  };
}
