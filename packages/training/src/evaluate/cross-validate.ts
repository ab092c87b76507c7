import { setImmediate } from 'node:timers/promises';
import { premiumOnlyPolicy } from '@daa/engine';
import { costWeightLabel } from '@daa/router';
import {
  COST_WEIGHTS,
  fitRouter,
  policiesOf,
  premiumAttempt,
  replayRows,
  type Ablation,
  type Dataset,
  type FittedRouter,
  type Outcome,
} from '@daa/router/fit';
import type { RecordedQuestion } from '@daa/spec';
import { agreementCascade } from '../baselines/agreement-cascade.ts';
import { paperTeam } from '../baselines/paper-team.ts';
import { promptRouter } from '../baselines/prompt-router.ts';
import { attemptOf, scoreOfModel, type Baseline, type Result } from '../baselines/router.ts';
import { oracle, singleModel } from '../baselines/single-models.ts';
import { foldsOf, type Split } from '../certify/split.ts';
import { trainOn } from '../certify/train-policy.ts';
import { gradingFault } from '../dataset/grades.ts';
import { prepareDataset, type DatasetOptions } from '../dataset/prepare.ts';
import { behaviourOf, type Behaviour } from './behaviour.ts';
import { casesOf, type Cases } from './cases.ts';
import {
  compareMethods,
  pointsOf,
  summaryOf,
  type MethodResult,
  type Point,
  type Series,
  type Summary,
} from './compare.ts';
import { recommend, type Recommendation } from './recommend.ts';

export interface CrossValidationOptions extends DatasetOptions {
  folds?: number;
  /** `tag` keeps each question's first tag in one fold, which measures new kinds of work. */
  split?: Split;
  /** Also fits DAA without each of its parts, which takes about three times as long. */
  ablations?: boolean;
  /** The accuracy that the recommendation may lose, as a fraction. The default, 0.02, is two points. */
  maxLoss?: number;
  seed?: number;
}

export interface CrossValidation {
  questions: number;
  /** Questions left out because the premium model did not answer them. */
  skipped: number;
  folds: number;
  split: Split;
  seed: number;
  gradedBy: Dataset['gradedBy'];
  notes: string[];
  premium: Summary & { model: string };
  methods: Record<string, MethodResult>;
  /** The baseline that comes within one point of the premium model most cheaply. */
  bestBaseline: string;
  recommendation: Recommendation;
  /** Where routing pays, what the policy that training certifies from these questions costs, as a share of premium. */
  startCostShare?: number;
  /** The recommendation's setting of DAA. */
  featured: Point & Behaviour;
  cases: Cases;
}

const RIVALS: Record<string, Baseline> = { singleModel, agreementCascade, promptRouter, paperTeam };
const ABLATED: Record<string, Ablation> = {
  daaNoDivergence: 'no-divergence',
  daaNoEncoder: 'no-encoder',
  daaNoPpo: 'no-ppo',
  daaNoVerify: 'no-verify',
};
/** Twelve settings are compared, and the top of the ladder takes the place of the most careful cost weight. */
const COMPARED_WEIGHTS = COST_WEIGHTS.slice(1);
const SETTINGS = ['premium only', ...COMPARED_WEIGHTS.map(costWeightLabel)];

/** Compares DAA with other ways to route. Each is tuned on the training folds alone and scored on the rest. */
export async function crossValidate(
  questions: readonly RecordedQuestion[],
  {
    folds = 5,
    split = 'random',
    ablations = false,
    maxLoss = 0.02,
    seed = 1,
    onProgress,
    ...parts
  }: CrossValidationOptions,
): Promise<CrossValidation> {
  const dataset = await prepareDataset(questions, parts);
  const { rows } = dataset;
  const variants = Object.entries({ daa: undefined, ...(ablations && ABLATED) }).filter(
    ([, ablation]) => ablation !== 'no-verify' || dataset.replay.pins.guards?.verifier !== undefined,
  );
  const methods = new Map<string, Series[]>();
  function keep(method: string, labels: readonly string[], test: readonly number[], results: Result[][]): void {
    const series = methods.get(method) ?? labels.map((label) => ({ label, results: new Array<Result>(rows.length) }));
    methods.set(method, series);
    series.forEach((setting, index) => test.forEach((row, place) => (setting.results[row] = results[index]![place]!)));
  }

  const dealt = foldsOf(dataset.conversations, (row) => rows[row]!.question.tags?.[0], folds, split, seed);
  for (const [fold, test] of dealt.entries()) {
    const training = dealt.filter((other) => other !== test).flat();
    let whole: FittedRouter | undefined;
    for (const [index, [name, ablation]] of variants.entries()) {
      const finished = fold * variants.length + index;
      // Where no plan took the network, leaving PPO out changes nothing.
      const fitted =
        ablation === 'no-ppo' && !whole!.router.network
          ? whole!
          : await fitRouter(dataset, training, {
              seed,
              split,
              costWeights: COMPARED_WEIGHTS,
              ablation,
              onProgress: (done, total) => onProgress?.(finished * total + done, folds * variants.length * total),
            });
      whole ??= fitted;
      const policies = [{ ...premiumOnlyPolicy, verifies: true }, ...policiesOf(fitted)];
      keep(
        name,
        SETTINGS,
        test,
        await dataset.replay.settle(() => policies.map((policy) => replayRows(dataset, policy, test))),
      );
    }
    for (const [name, tune] of Object.entries({ ...RIVALS, oracle })) {
      const routers = tune(
        dataset,
        training.map((row) => rows[row]!),
        split,
      );
      const results = routers.map((router) => test.map((row) => router.route(rows[row]!)));
      keep(
        name,
        routers.map(({ label }) => label),
        test,
        results,
      );
      await setImmediate();
    }
  }

  const premium = rows.map(premiumAttempt);
  const [cheapest] = dataset.models
    .map((_, model) => scoreOfModel(rows, model))
    .sort((first, second) => first.costUsd - second.costUsd);
  const groups = dataset.conversations.map((steps) => steps.flat());
  const results = compareMethods({ methods, premium, cheapest: cheapest!, groups, seed });
  const costOf = (name: string): number => results[name]!.costWithinOnePoint.value;
  const alone = dataset.models.map((label, model) => ({ label, results: rows.map((row) => attemptOf(row, model)) }));
  const recommendation = recommend(results.daa!.points, pointsOf(alone, { premium, groups, seed }), maxLoss);
  const point = recommendation.setting;
  const fault = gradingFault(dataset);
  const trained = recommendation.routingPays && !fault ? await trainOn(dataset, { maxLoss, seed, split }) : undefined;
  const outcomes = methods.get('daa')!.find(({ label }) => label === point.label)!.results as Outcome[];
  return {
    questions: rows.length,
    skipped: dataset.skipped,
    folds,
    split,
    seed,
    gradedBy: dataset.gradedBy,
    notes: [fault ?? [], dataset.notes].flat(),
    premium: { model: dataset.premium, ...summaryOf(premium) },
    methods: results,
    bestBaseline: Object.keys(RIVALS).reduce((best, name) => (costOf(name) < costOf(best) ? name : best)),
    recommendation,
    startCostShare: trained && trained.costUsd / trained.premium.costUsd,
    featured: { ...point, ...behaviourOf(dataset, rows, outcomes) },
    cases: casesOf(rows, outcomes),
  };
}
