import { setImmediate } from 'node:timers/promises';
import { actionNames, FEATURE_VERSION, POLICY_FORMAT, type LearnedPolicyFile } from '@daa/engine/learning';
import { createRandom, InputError } from '@daa/spec';
import { premiumAttempt, type Dataset } from '../dataset/dataset.ts';
import { fitEvidence } from './evidence.ts';
import { mean } from './linear.ts';
import { FOLDS } from './logistic.ts';
import { fitPlan } from './planner.ts';
import { pickTeam } from './team.ts';
import { estimateOf, plannedChooser, prune, walkCases } from './walk.ts';

/** The accuracy that one premium answer's mean cost is worth, from careful to cheap. */
export const COST_WEIGHTS: readonly number[] = [0.01, 0.03, 0.055, 0.08, 0.11, 0.15, 0.21, 0.3, 0.45, 0.7, 1.3, 3];

export const ABLATIONS = ['no-divergence', 'no-encoder', 'no-ppo'] as const;
export type Ablation = (typeof ABLATIONS)[number];

export interface FitOptions {
  seed: number;
  costWeights?: readonly number[];
  ablation?: Ablation;
  onProgress?: (done: number, total: number) => void;
}

/** Fits one policy for each cost weight to the given rows of the data set. No other row is read. */
export async function fitPolicies(
  dataset: Dataset,
  rowIndices: readonly number[],
  { seed, costWeights = COST_WEIGHTS, ablation, onProgress }: FitOptions,
): Promise<LearnedPolicyFile[]> {
  if (rowIndices.length < FOLDS)
    throw new InputError(`Fitting a policy needs at least ${FOLDS} questions, but has ${rowIndices.length}.`);
  const random = createRandom(seed);
  const rows = random.shuffle(rowIndices.map((index) => dataset.rows[index]!));
  const costUnit = mean(rows.map((row) => premiumAttempt(row).costUsd));
  const team = pickTeam(dataset, rows);
  const names = team.models.map((source) => dataset.models[source]!);
  const readsTask = ablation !== 'no-encoder';
  const comparesAnswers = ablation !== 'no-divergence';
  const { cases, ...judges } = fitEvidence(rows, team, { costUnit, readsTask, comparesAnswers, random });

  const files: LearnedPolicyFile[] = [];
  for (const costWeight of costWeights) {
    const full = fitPlan(cases, team, costWeight);
    const walks = walkCases(cases, full, plannedChooser(full));
    const plan = prune(full, walks);
    const estimate = estimateOf(cases, walks, plan, names);
    files.push({
      ...POLICY_FORMAT,
      kind: 'learned',
      pins: {
        premium: dataset.premium,
        models: names.filter((_, place) => place === 0 || estimate.calls[place]!.perQuestion > 0),
        ...(readsTask && { encoder: dataset.encoderId }),
        diversity: dataset.diversity.id,
        features: FEATURE_VERSION,
        actions: actionNames(names, plan.seats),
      },
      estimate,
      team: names,
      comparesAnswers,
      ...judges,
      plan,
    });
    onProgress?.(files.length, costWeights.length);
    await setImmediate();
  }
  return files;
}
