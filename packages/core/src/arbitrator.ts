import { diversityWith } from '@daa/diversity';
import { createEncoder } from '@daa/encoder';
import { createEngine } from '@daa/engine';
import type { Arbitrator, ArbitratorOptions, Encoder } from '@daa/spec';

/** Shared, since unpacking its weights takes far longer than making an arbitrator. */
let lexicalEncoder: Encoder | undefined;

/** An arbitrator that compares answers by the general rules, and reads tasks with the lexical encoder. */
export function createArbitrator(options: ArbitratorOptions): Arbitrator {
  return createEngine({
    ...options,
    diversity: diversityWith(options ?? {}),
    encoder: options?.encoder ?? (lexicalEncoder ??= createEncoder()),
  });
}
