import type { Model } from '@daa/spec';
import { Prompt } from '../cost/prompt.ts';
import type { Answered } from '../decision/examine.ts';
import { modelsAhead } from '../decision/mask.ts';
import type { StrategyAction } from '../decision/move.ts';
import { hybridRequest } from '../decision/prompts.ts';
import type { LiveStep } from './live-step.ts';
import { check } from './referees.ts';

/** Carries out strategies. */
export interface Executor {
  /** Adds candidates, verdicts and charges to the step. */
  execute(action: StrategyAction, step: LiveStep): Promise<unknown>;
}

/** Carries out strategies by calling the pool's models. */
export const modelExecutor: Executor = {
  async execute(action, step) {
    const { facts, setup } = step;
    if (action.strategy === 'hybrid') return hybrid(step);
    if (action.strategy !== 'verify')
      return ask(
        step,
        facts.modelsOf(action).map((name) => setup.pool.get(name)!),
      );
    const candidate = facts.candidates[action.candidate] as Answered;
    candidate.verdict = await check(step, candidate);
  },
};

async function ask(step: LiveStep, models: readonly Model[]): Promise<void> {
  const due = models.filter((model, index) => !step.early.has(model) || models.indexOf(model) < index);
  const ahead = modelsAhead(step.facts, models);
  const results = due.length > 0 ? await step.call([...due, ...ahead], 'answer') : [];
  for (const model of models) {
    const result = step.early.get(model) ?? results.shift()!;
    step.early.delete(model);
    await step.add(model, result);
  }
  ahead.forEach((model, index) => {
    step.early.set(model, results[index]!);
    step.facts.prepaid.add(model);
  });
}

async function hybrid(step: LiveStep): Promise<void> {
  const { facts, setup } = step;
  const drafts = facts.drafts.map(({ answer }) => answer);
  const result = await step.consult(setup.premium, 'hybrid', new Prompt(hybridRequest(facts.prompt.request, drafts)));
  if (facts.confirm(result.answer)) await step.add(setup.premium, result);
}
