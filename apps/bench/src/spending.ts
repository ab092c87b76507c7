import { createArbitrator } from '@daa/core';
import { InputError, type Ask, type Budget, type DecisionRecord, type Model, type StepOptions } from '@daa/spec';
import { patientBudget } from '@daa/training';
import type { BenchLog } from './log.ts';

/** Holds a run to its budget, and logs all that it spends. */
export class Spending {
  /** True once a call was refused. What was running then was short of money, and must not be scored. */
  exhausted = false;
  readonly #log: BenchLog;
  readonly #budget: Budget | undefined;

  constructor(log: BenchLog, budgetUsd: number | undefined, models: readonly Model[]) {
    this.#log = log;
    if (budgetUsd === undefined) return;
    const unpriced = models.find((model) => !model.price);
    if (unpriced) throw new InputError(`${unpriced.name} has no price, so no budget can be kept. Give it a price.`);
    const budget = patientBudget(Math.max(0, budgetUsd - (log.spentUsd.agent ?? 0) - (log.spentUsd.judge ?? 0)));
    this.#budget = {
      remainingUsd: () => budget.remainingUsd(),
      reserve: async (usd) => {
        const reservation = this.exhausted ? undefined : await budget.reserve(usd);
        this.exhausted ||= !reservation;
        return reservation;
      },
    };
  }

  stepOptions(purpose: 'agent' | 'judge', onRecord?: (record: DecisionRecord) => void): StepOptions {
    return {
      budget: this.#budget,
      onDecision: (record) => {
        if (record.costUsd !== 0) this.#log.add({ type: 'spend', purpose, usd: record.costUsd });
        onRecord?.(record);
      },
    };
  }

  judgeBy(model: Model, maxOutputTokens: number | undefined): Ask {
    const arbitrator = createArbitrator({ premium: model });
    return (request) => arbitrator.step({ maxOutputTokens, ...request }, this.stepOptions('judge'));
  }
}
