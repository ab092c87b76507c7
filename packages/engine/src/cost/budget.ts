import { InputError, type Budget } from '@daa/spec';

// Absorbs the rounding of sums, so that an amount that fits exactly is not refused.
const ROUNDING_USD = 1e-12;

/** A budget for one process. */
export function memoryBudget(limitUsd: number): Budget {
  if (!(limitUsd >= 0)) throw new InputError(`budget: expected an amount of at least 0 USD, received ${limitUsd}`);
  let committedUsd = 0;
  return {
    reserve(usd) {
      if (!(committedUsd + usd <= limitUsd + ROUNDING_USD)) return Promise.resolve(undefined);
      committedUsd += usd;
      let heldUsd = usd;
      return Promise.resolve({
        settle(spentUsd) {
          committedUsd += spentUsd - heldUsd;
          heldUsd = spentUsd;
          return Promise.resolve();
        },
      });
    },
    remainingUsd: () => Promise.resolve(Math.max(0, limitUsd - committedUsd)),
  };
}
