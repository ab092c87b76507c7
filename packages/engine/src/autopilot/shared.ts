import { randomUUID } from 'node:crypto';
import type { AutopilotStore } from '@daa/spec';

interface Stored<State> {
  version: number;
  /** The last few writes, by which a writer whose reply was lost can tell whether it wrote. */
  writes: string[];
  state: State;
}

const VERSION = 1;
const WRITES_KEPT = 32;
const MAX_ATTEMPTS = 20;
const MAX_UNSAVED = 100_000;

/**
 * State that several processes change. A change applies here at once. On saving, the changes since the last save are
 * made again to whatever the store then holds, so that no process overwrites another's.
 */
export class SharedState<State> {
  state: State;
  readonly #store: AutopilotStore | undefined;
  readonly #key: string;
  readonly #empty: () => State;
  #unsaved: ((state: State) => void)[] = [];
  /** The text that `state` grew from, and the writes that it lists. */
  #base: { text: string | undefined; writes: string[] } = { text: undefined, writes: [] };
  #unconfirmed: { id: string; changes: number } | undefined;
  #syncing: Promise<unknown> = Promise.resolve();

  constructor(store: AutopilotStore | undefined, key: string, empty: () => State) {
    [this.#store, this.#key, this.#empty] = [store, key, empty];
    this.state = empty();
  }

  /** True when the store has been out of reach for so long that no more changes should be made. */
  get isFull(): boolean {
    return this.#unsaved.length >= MAX_UNSAVED;
  }

  get hasChanges(): boolean {
    return this.#unsaved.length > 0;
  }

  change(apply: (state: State) => void): void {
    apply(this.state);
    if (this.#store) this.#unsaved.push(apply);
  }

  /** Takes up others' changes and saves its own. If it rejects, they are kept for the next time. */
  sync(): Promise<void> {
    const done = this.#syncing.then(() => this.#store && this.#exchange(this.#store));
    this.#syncing = done.catch(() => undefined);
    return done;
  }

  async #exchange(store: AutopilotStore): Promise<void> {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const found = await store.get(this.#key);
      if (found !== this.#base.text) this.#rebase(found);
      if (this.#unsaved.length === 0) return;
      const write = (this.#unconfirmed = { id: randomUUID(), changes: this.#unsaved.length });
      const writes = [...this.#base.writes, write.id].slice(-WRITES_KEPT);
      const text = JSON.stringify({ version: VERSION, writes, state: this.state } satisfies Stored<State>);
      if (!(await store.swap(this.#key, found, text))) continue;
      this.#unsaved.splice(0, write.changes);
      this.#unconfirmed = undefined;
      this.#base = { text, writes };
      return;
    }
    throw new Error('Other processes kept changing the stored state.');
  }

  #rebase(text: string | undefined): void {
    const stored: Stored<State> =
      text === undefined ? { version: VERSION, writes: [], state: this.#empty() } : (JSON.parse(text) as Stored<State>);
    if (stored.version !== VERSION)
      throw new Error(`The stored state has version ${String(stored.version)}, not ${VERSION}.`);
    if (this.#unconfirmed && stored.writes.includes(this.#unconfirmed.id))
      this.#unsaved.splice(0, this.#unconfirmed.changes);
    this.#unconfirmed = undefined;
    for (const apply of this.#unsaved) apply(stored.state);
    this.state = stored.state;
    this.#base = { text, writes: stored.writes };
  }
}
