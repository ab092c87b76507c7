import { setImmediate as nextTurn } from 'node:timers/promises';
import { Fault } from './fault.ts';

/** Parsing, checking and sending on this much takes some milliseconds. */
const HEAVY_BYTES = 2 ** 20;

/** One request's part of the bytes in flight. */
export interface Claim {
  /** Throws if the gateway has no room for them. */
  add(bytes: number): void;
  /** Heavy requests go on one in each turn of the event loop, so that light ones are served in between. */
  turn(): Promise<void> | undefined;
  release(): void;
}

/** Bounds the bytes of all requests in progress. */
export class Intake {
  readonly #limit: number;
  #inFlight = 0;
  #lastTurn = Promise.resolve();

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
      turn: () => (own < HEAVY_BYTES ? undefined : (this.#lastTurn = this.#lastTurn.then(() => nextTurn()))),
      release: () => {
        this.#inFlight -= own;
        own = 0;
      },
    };
  }
}
