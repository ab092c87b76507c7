import type { IncomingMessage } from 'node:http';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { Fault } from './fault.ts';

/** Parsing, checking and sending on this much takes some milliseconds. */
const HEAVY_BYTES = 2 ** 20;
/** Node accepts one connection in each turn of its event loop, so a pause is as long as the work before it, and at least this. */
const PAUSE_MS = 10;

/** One request's part of the bytes in flight. */
export interface Claim {
  /** Throws if the gateway has no room for them. */
  add: (bytes: number) => void;
  /** Heavy requests go on one at a time, with a pause after each, so that light ones are served in between. */
  turn(): Promise<void> | undefined;
  release(): void;
}

/** Bounds the bytes of all requests in progress. */
export class Intake {
  readonly #limit: number;
  #inFlight = 0;
  #lastTurn = Promise.resolve();
  #lastDiscard = Promise.resolve();

  constructor(limit: number) {
    this.#limit = limit;
  }

  get bytes(): number {
    return this.#inFlight;
  }

  claim(): Claim {
    let own = 0;
    return {
      add: (bytes) => {
        // A request may take a third of the room that others leave, so large ones never shut out small ones.
        // When it is nearly alone, its own size limit is the only one.
        const others = this.#inFlight - own;
        if (others > this.#limit / 16 && others + 3 * (own + bytes) > this.#limit)
          throw new Fault(429, 'too_many_bytes', `The gateway is at its limit of ${this.#limit} bytes in flight.`);
        own += bytes;
        this.#inFlight += bytes;
      },
      turn: () => (own < HEAVY_BYTES ? undefined : this.#takeTurn()),
      release: () => {
        this.#inFlight -= own;
        own = 0;
      },
    };
  }

  /** Some clients read no reply until they have sent everything. Refused bodies are read away, one chunk a turn. */
  discard(incoming: IncomingMessage): void {
    incoming.on('data', () => {
      incoming.pause();
      this.#lastDiscard = this.#lastDiscard.then(() => nextTurn()).then(() => void incoming.resume());
    });
  }

  #takeTurn(): Promise<void> {
    const turn = this.#lastTurn;
    this.#lastTurn = turn.then(async () => {
      const startedAt = performance.now();
      await nextTurn();
      await sleep(Math.max(PAUSE_MS, performance.now() - startedAt));
    });
    return turn;
  }
}
