import { setImmediate } from 'node:timers/promises';
import { createRandom, InputError, sampleOf, type Policy } from '@daa/spec';
import { mean } from '@daa/stats';
import { FEATURE_VERSION } from '../features/observe.ts';
import type { MeanCall, Router } from '../file/policy-file.ts';
import { fitLookahead } from '../lookahead/fit.ts';
import type { LookaheadPlan } from '../lookahead/predict.ts';
import { pickPlan, simpleRivals, type Contender } from '../plan/fit.ts';
import { modelsAsked, type Plan } from '../plan/predict.ts';
import { refine } from '../ppo/fit.ts';
import type { Predictors } from '../predictors.ts';
import { deciders } from '../serve/decide.ts';
import { policyOver } from '../serve/policy.ts';
import { INNER_FOLDS, innerGroupsOf } from './cross-fitted.ts';
import { premiumAttempt, type Dataset, type Row } from './dataset.ts';
import { fitEvidence } from './evidence.ts';
import { pickTeam } from './team.ts';

/** The accuracy that one premium answer's mean cost is worth, from careful to cheap. */
export const COST_WEIGHTS: readonly number[] = [0.01, 0.03, 0.06, 0.1, 0.15, 0.22, 0.33, 0.5, 0.9, 1.8, 4, 10];

export type Ablation = 'no-divergence' | 'no-encoder' | 'no-ppo' | 'no-verify';

export interface FitOptions {
  seed: number;
  costWeights?: readonly number[];
  ablation?: Ablation;
  /** With `tag`, the inner folds keep each tag together, which tunes the policy for kinds of work that it has not seen. */
  split?: 'random' | 'tag';
  onProgress?: (done: number, total: number) => void;
}

export interface FittedRouter {
  router: Router;
  /** One for each cost weight. */
  plans: Plan[];
  /** Each inner fold's rows, with the predictors and plans that were fitted without them. */
  folds: { rows: number[]; predictors: Predictors; plans: Plan[] }[];
}

/** Fits the shared predictors, and one plan for each cost weight, to the given rows. No other row is read. */
export async function fitRouter(
  dataset: Dataset,
  rowIndices: readonly number[],
  { seed, costWeights = COST_WEIGHTS, ablation, split, onProgress }: FitOptions,
): Promise<FittedRouter> {
  const random = createRandom(seed);
  const indices = random.shuffle([...rowIndices]);
  const rows = indices.map((index) => dataset.rows[index]!);
  const different = new Set(rows.map(({ conversation }) => conversation)).size;
  if (different < INNER_FOLDS)
    throw new InputError(`Fitting a policy needs at least ${INNER_FOLDS} questions that differ, but has ${different}.`);
  if (costWeights.length === 0 || !costWeights.every((weight) => weight > 0 && weight < Infinity))
    throw new InputError('costWeights: expected a list of numbers above 0');
  const costUnit = mean(rows.map((row) => premiumAttempt(row).costUsd));
  if (costUnit === 0)
    throw new InputError(
      `The premium model ${JSON.stringify(dataset.premium)} cost nothing, so there is nothing to save.`,
    );

  const team = pickTeam(dataset, rows);
  const [readsTask, comparesAnswers] = [ablation !== 'no-encoder', ablation !== 'no-divergence'];
  const verifies = ablation !== 'no-verify';
  const { cases, predictors, folds } = fitEvidence(rows, team, {
    groups: innerGroupsOf(rows, split),
    costUnit,
    readsTask,
    comparesAnswers,
    verifies,
    random,
  });

  const lookaheads: LookaheadPlan[] = [];
  for (const costWeight of costWeights) {
    onProgress?.(lookaheads.length + 1, costWeights.length + 2);
    await setImmediate();
    lookaheads.push(fitLookahead(cases, team, costWeight));
  }
  const refined = ablation === 'no-ppo' ? { plans: lookaheads } : await refine(cases, lookaheads, random);
  const rivalsAt = simpleRivals(cases, team, costUnit);
  const winners = refined.plans.map((plan): Contender =>
    plan.followsNetwork ? { plan } : pickPlan(cases, plan, rivalsAt(plan.costWeight)),
  );
  const plans = winners.map(({ plan }) => plan);
  onProgress?.(costWeights.length + 2, costWeights.length + 2);

  const names = team.models.map((source) => dataset.models[source]!);
  const members = team.members.map(({ model }) => model);
  const models = modelsAsked(names, members, plans);
  const attempts = rows.flatMap((row) => team.panel.flatMap((source) => row.attempts[source]!));
  return {
    router: {
      pins: {
        ...dataset.replay.pins,
        premium: dataset.premium,
        models,
        ...modelIdsOf(rows, models),
        ...(readsTask && { encoder: dataset.encoderId }),
        diversity: dataset.diversity.id,
        ...(dataset.answerFormat && { answerFormat: dataset.answerFormat }),
        features: FEATURE_VERSION,
      },
      team: names,
      meanCalls: names.map((model) => meanCallOf(rows, model)),
      members,
      comparesAnswers,
      answerKinds: [...new Set(attempts.map(({ candidate }) => candidate.reading.kind))].sort(),
      predictors: predictors.all,
      ...(refined.network && { network: refined.network }),
    },
    plans,
    folds: predictors.without.map((without, fold) => ({
      rows: indices.filter((_, place) => folds.of[place] === fold),
      predictors: without,
      plans: winners.map((winner) => winner.without?.[fold] ?? winner.plan),
    })),
  };
}

/** One policy for each plan, without a ladder. */
export function policiesOf({ router, plans }: Pick<FittedRouter, 'router' | 'plans'>): Policy[] {
  const deciderOf = deciders(router);
  return plans.map((plan) => policyOver(router, deciderOf(plan)));
}

function meanCallOf(rows: readonly Row[], model: string): MeanCall {
  const samples = rows.flatMap(({ question }) => sampleOf(question, model) ?? []);
  const meanOf = (field: keyof MeanCall): number => mean(samples.map((sample) => sample[field] ?? 0));
  return {
    inputTokens: meanOf('inputTokens'),
    cachedInputTokens: meanOf('cachedInputTokens'),
    cacheWriteTokens: meanOf('cacheWriteTokens'),
    outputTokens: meanOf('outputTokens'),
    costUsd: meanOf('costUsd'),
  };
}

function modelIdsOf(rows: readonly Row[], models: readonly string[]): { modelIds?: Record<string, string> } {
  const known = models.flatMap((model) => {
    const id = rows.map(({ question }) => question.answers[model]?.modelId).find(Boolean);
    return id ? [[model, id] as const] : [];
  });
  return known.length > 0 ? { modelIds: Object.fromEntries(known) } : {};
}
