import { setTimeout as sleep } from 'node:timers/promises';

/** Work in progress, which a shutdown waits for and at last aborts. */
export class Activity {
  readonly #running = new Set<AbortController>();
  #onIdle: (() => void) | undefined;

  get size(): number {
    return this.#running.size;
  }

  async run(work: (controller: AbortController) => Promise<void>): Promise<void> {
    const controller = new AbortController();
    this.#running.add(controller);
    try {
      await work(controller);
    } finally {
      this.#running.delete(controller);
      if (this.size === 0) this.#onIdle?.();
    }
  }

  /** Resolves when nothing is running, or when the time is up. */
  async idle(withinMs: number): Promise<void> {
    if (this.size === 0) return;
    const idle = new AbortController();
    this.#onIdle = () => idle.abort();
    await sleep(Math.max(0, withinMs), undefined, { signal: idle.signal }).catch(() => {});
  }

  abort(): void {
    for (const controller of this.#running) controller.abort();
  }
}
