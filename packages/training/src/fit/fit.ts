import { setImmediate } from 'node:timers/promises';
import {
  actionNames,
  FEATURE_VERSION,
  modelsAsked,
  POLICY_FORMAT,
  type LearnedPolicyFile,
  type Plan,
} from '@daa/router/fit';
import { createNetwork } from '@daa/policy-ppo';
import { createRandom, InputError } from '@daa/spec';
import { premiumAttempt, type Dataset } from '../dataset/dataset.ts';
import { fitEvidence } from './evidence.ts';
import { mean } from './linear.ts';
import { FOLDS } from './logistic.ts';
import { fitPlan } from './planner.ts';
import { refine } from './refine.ts';
import { pickTeam } from './team.ts';
import { estimateOf, prune, walkCases, type Walk } from './walk.ts';

/** The accuracy that one premium answer's mean cost is worth, from careful to cheap. */
export const COST_WEIGHTS: readonly number[] = [0.01, 0.03, 0.055, 0.08, 0.11, 0.15, 0.21, 0.3, 0.45, 0.7, 1.3, 3];

export type Ablation = 'no-divergence' | 'no-encoder' | 'no-ppo';

export interface FitOptions {
  seed: number;
  costWeights?: readonly number[];
  ablation?: Ablation;
  onProgress?: (done: number, total: number) => void;
}

export interface Fitted {
  file: LearnedPolicyFile;
  /** Its out-of-fold way through the training questions. Every policy has the questions in the same order. */
  walks: Walk[];
}

/** Fits one policy for each cost weight to the given rows of the data set. No other row is read. */
export async function fitPolicies(
  dataset: Dataset,
  rows: readonly number[],
  options: FitOptions,
): Promise<LearnedPolicyFile[]> {
  return (await fitAndWalk(dataset, rows, options)).map(({ file }) => file);
}

export async function fitAndWalk(
  dataset: Dataset,
  rowIndices: readonly number[],
  { seed, costWeights = COST_WEIGHTS, ablation, onProgress }: FitOptions,
): Promise<Fitted[]> {
  if (rowIndices.length < FOLDS)
    throw new InputError(`Fitting a policy needs at least ${FOLDS} questions, but has ${rowIndices.length}.`);
  if (costWeights.length === 0 || !costWeights.every((weight) => weight > 0 && weight < Infinity))
    throw new InputError('costWeights: expected a list of numbers above 0');
  const random = createRandom(seed);
  const rows = random.shuffle(rowIndices.map((index) => dataset.rows[index]!));
  const costUnit = mean(rows.map((row) => premiumAttempt(row).costUsd));
  if (costUnit === 0)
    throw new InputError(
      `The premium model ${JSON.stringify(dataset.premium)} cost nothing, so there is nothing to save.`,
    );
  const team = pickTeam(dataset, rows);
  const names = team.models.map((source) => dataset.models[source]!);
  const readsTask = ablation !== 'no-encoder';
  const comparesAnswers = ablation !== 'no-divergence';
  const { cases, ...judges } = fitEvidence(rows, team, { costUnit, readsTask, comparesAnswers, random });
  const attempts = rows.flatMap((row) => team.panel.flatMap((source) => row.attempts[source]!));
  const answerKinds = [...new Set(attempts.map(({ candidate }) => candidate.reading.kind))].sort();

  const plans: Plan[] = [];
  for (const costWeight of costWeights) {
    onProgress?.(plans.length + 1, costWeights.length + 2);
    await setImmediate();
    const plan = fitPlan(cases, team, costWeight);
    plans.push(prune(plan, walkCases(cases, plan)));
  }
  const refinements = ablation === 'no-ppo' ? [] : await refine(cases, plans, random);
  onProgress?.(costWeights.length + 2, costWeights.length + 2);

  return plans.map((plan, index) => {
    const refinement = refinements[index];
    const walks = walkCases(cases, plan, refinement?.network && createNetwork(refinement.network));
    const estimate = estimateOf(cases, walks, plan, names);
    const file: LearnedPolicyFile = {
      ...POLICY_FORMAT,
      kind: 'learned',
      pins: {
        premium: dataset.premium,
        models: modelsAsked(names, plan),
        ...(readsTask && { encoder: dataset.encoderId }),
        diversity: dataset.diversity.id,
        features: FEATURE_VERSION,
        actions: actionNames(names, plan),
      },
      estimate,
      team: names,
      comparesAnswers,
      answerKinds,
      ...judges,
      plan,
      ...refinement,
    };
    return { file, walks };
  });
}
