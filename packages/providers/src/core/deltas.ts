import { promptTokens, type CallOptions, type Delta, type Usage } from '@daa/spec';

/**
 * Sends a reply's deltas on, and keeps them for a client that may be given the answer later. The vendor's own deltas
 * wait for the first text or call, since a call of which nothing has been sent can still be made again.
 */
export class Deltas {
  onDelta: CallOptions['onDelta'];
  readonly #kept: Delta[] | undefined;
  #isFlowing = false;

  constructor(onDelta: CallOptions['onDelta'], keeps: boolean) {
    this.onDelta = onDelta;
    this.#kept = keeps ? [] : undefined;
  }

  /** `usage` is what the vendor has reported so far. */
  add(delta: Delta, usage: Usage | undefined): void {
    if (delta.type !== 'vendor') this.#flow(usage);
    const last = this.#kept?.at(-1);
    if (delta.type === 'text' && last?.type === 'text') last.text += delta.text;
    else this.#kept?.push({ ...delta });
    if (this.#isFlowing) this.onDelta?.(delta);
  }

  close(usage: Usage): Delta[] | undefined {
    this.#flow(usage);
    return this.#kept && [{ type: 'vendor', kind: 'usage', usage }, ...this.#kept];
  }

  #flow(usage: Usage | undefined): void {
    if (this.#isFlowing) return;
    this.#isFlowing = true;
    if (!this.#kept || !this.onDelta) return;
    if (usage && promptTokens(usage) > 0) this.onDelta({ type: 'vendor', kind: 'usage', usage });
    for (const delta of this.#kept) this.onDelta?.(delta);
  }
}
