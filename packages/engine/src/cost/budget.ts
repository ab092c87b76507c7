import { InputError, type Budget } from '@daa/spec';

/** Absorbs the rounding of sums, so that an amount that fits exactly is not refused. */
export const ROUNDING_USD = 1e-12;

/** A budget for one process. */
export function memoryBudget(limitUsd: number): Budget {
  if (!(limitUsd >= 0)) throw new InputError(`budget: expected an amount of at least 0 USD, received ${limitUsd}`);
  let [spentUsd, heldUsd, holds] = [0, 0, 0];
  return {
    reserve(usd) {
      if (!(spentUsd + heldUsd + usd <= limitUsd + ROUNDING_USD)) return Promise.resolve(undefined);
      heldUsd += usd;
      holds++;
      return Promise.resolve({
        settle(costUsd) {
          heldUsd = --holds === 0 ? 0 : heldUsd - usd;
          spentUsd += costUsd;
          return Promise.resolve();
        },
      });
    },
    remainingUsd: () => Promise.resolve(Math.max(0, limitUsd - spentUsd - heldUsd)),
    heldUsd: () => Promise.resolve(heldUsd),
  };
}
