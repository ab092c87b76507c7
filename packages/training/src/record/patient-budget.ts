import { memoryBudget } from '@daa/engine';
import type { Budget } from '@daa/spec';

/**
 * A budget that waits for calls in flight to settle before it refuses. Once `isStopped`, it refuses those that wait.
 * It never reports running low, as the engine would then shorten answers, and the recording would wrong the model.
 */
export function patientBudget(limitUsd: number, isStopped: () => boolean = () => false): Budget {
  const budget = memoryBudget(limitUsd);
  const inFlight = new Set<Promise<void>>();
  return {
    remainingUsd: () => Promise.resolve(Number.MAX_SAFE_INTEGER),
    async reserve(usd) {
      while (!isStopped()) {
        const others = [...inFlight];
        const held = await budget.reserve(usd);
        if (held) {
          const settled = Promise.withResolvers<void>();
          inFlight.add(settled.promise);
          return {
            async settle(spentUsd) {
              await held.settle(spentUsd);
              inFlight.delete(settled.promise);
              settled.resolve();
            },
          };
        }
        if (others.length + inFlight.size === 0) return undefined;
        await Promise.race([...others, ...inFlight]);
      }
      return undefined;
    },
  };
}
