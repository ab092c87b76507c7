import type { EncoderWeights } from './weights.ts';

/** Turns one text into a vector. */
export interface Embedder {
  /** Weights pin it, so it must change whenever the vectors do. */
  readonly id: string;
  readonly size: number;
  /** A longer text is cut to its head and tail before `embed` sees it. */
  readonly maxCharacters: number;
  /** The trained weights that an encoder uses unless it is given others. */
  readonly weights?: EncoderWeights;
  /** Set for a model that takes milliseconds a text, too long to read every message of a live conversation. */
  readonly isSlow?: boolean;
  /** Returns `size` numbers of unit length, or zeros for a text with nothing to read. */
  embed(text: string, options?: { signal?: AbortSignal }): Float32Array | Promise<Float32Array>;
}

/** Keeps both ends of a long text: the instructions tend to open it, and the question to close it. */
export function excerptOf(text: string, maxCharacters: number): string {
  if (text.length <= maxCharacters) return text;
  const head = Math.floor(maxCharacters / 2);
  const tail = maxCharacters - head - 1;
  return `${text.slice(0, head)}\n${text.slice(text.length - tail)}`;
}
