import { createEncoder } from '@daa/encoder';
import { ladderPolicy } from '@daa/router/runs';
import { fitRunPolicies, replayRuns, RUN_COST_WEIGHTS, trialCounts } from '@daa/router/runs/fit';
import type { FittedRunPolicy, RunOutcome } from '@daa/router/runs/fit';
import { InputError, traceOf, type Encoder, type RecordedTask } from '@daa/spec';
import { savesEnough } from '../certify/sequence.ts';
import { foldsOf, type Split } from '../certify/split.ts';
import { compareMethods, type MethodResult, type Point, type Series, type Summary } from '../evaluate/compare.ts';
import { ONE_POINT } from '../evaluate/frontier.ts';
import { RUN_BASELINES } from './baselines.ts';
import { behaviourOfRuns, pick, prepareRuns, summaryOfRuns } from './dataset.ts';
import type { CheckFacts, RunBehaviour, RunDataOptions, RunDataset } from './dataset.ts';

export interface RunComparisonOptions extends RunDataOptions {
  folds?: number;
  split?: Split;
  seed?: number;
  /** For the prompt router. */
  encoder?: Encoder;
  onProgress?: (done: number, total: number) => void;
}

export interface RunComparison {
  tasks: number;
  skipped: number;
  folds: number;
  split: Split;
  seed: number;
  check: CheckFacts;
  premium: Summary & { model: string };
  /** Accuracy is the share of tasks solved. */
  methods: Record<string, MethodResult>;
  bestBaseline: string;
  /** `saves` when the featured setting's whole interval is within one point of the premium model's success. */
  verdict: 'saves' | 'no-saving' | 'cannot-tell';
  /** The cheapest setting that the verdict rests on, or else the cheapest that seems close, or the most successful. */
  featured: Point & RunBehaviour;
  /** How often each kind of policy was kept, over all folds and settings. */
  kept: Partial<Record<FittedRunPolicy['kind'], number>>;
}

/** At this size one task is half a point, and resampling cannot show the failures that the set happens to lack. */
export const TOO_FEW_TASKS = 200;
export const MIN_FITTED_TASKS = 6;

async function featuresOf(tasks: readonly RecordedTask[], encoder: Encoder): Promise<number[][]> {
  const features: number[][] = [];
  for (const trace of tasks.map(traceOf)) {
    const { complexity, embedding } = await encoder.encode(trace);
    features.push([complexity, Math.log1p(trace.task.length), ...embedding]);
  }
  return features;
}

function verdictOf(
  points: readonly Point[],
  premium: Summary,
  { groups }: RunDataset,
): { verdict: RunComparison['verdict']; point: Point } {
  const cheapFirst = points.toSorted((first, second) => first.costUsd - second.costUsd);
  const saving = cheapFirst.filter(({ costUsd }) => savesEnough(costUsd / premium.costUsd));
  const isLarge = groups.length > TOO_FEW_TASKS;
  const shown = saving.find(({ accuracyGap }) => accuracyGap.low >= -ONE_POINT);
  if (shown && isLarge) return { verdict: 'saves', point: shown };
  const point =
    cheapFirst.find(({ accuracyGap }) => accuracyGap.value >= -ONE_POINT) ??
    cheapFirst.reduce((best, each) => (each.accuracy > best.accuracy ? each : best));
  const isRuledOut = saving.every(({ accuracyGap }) => accuracyGap.high < -ONE_POINT);
  return { verdict: isLarge && isRuledOut ? 'no-saving' : 'cannot-tell', point };
}

/** Compares DAA with other ways to run a task. Each is tuned on the training folds alone and scored on the rest. */
export async function crossValidateRuns(
  recording: readonly RecordedTask[],
  { folds = 5, split = 'random', seed = 1, encoder = createEncoder(), onProgress, ...options }: RunComparisonOptions,
): Promise<RunComparison> {
  const dataset = prepareRuns(recording, options);
  const { tasks, rows, groups, reference, skipped, check } = dataset;
  const features = await featuresOf(tasks, encoder);
  const dealt = foldsOf(
    groups.map((copies) => [copies]),
    (row) => tasks[row]!.tags?.[0],
    folds,
    split,
    seed,
  );
  const outcomes = new Map<string, RunOutcome[][]>();
  const kept: RunComparison['kept'] = {};

  for (const [fold, test] of dealt.entries()) {
    const training = dealt.filter((other) => other !== test).flat();
    if (new Set(pick(rows, training).map(({ group }) => group)).size < MIN_FITTED_TASKS)
      throw new InputError(`Cannot tell: each fold must leave ${MIN_FITTED_TASKS} different tasks to learn from.`);
    const fitted = await fitRunPolicies(pick(rows, training), { ...options, seed });
    for (const { kind } of fitted) kept[kind] = (kept[kind] ?? 0) + 1;
    const daa = (): RunOutcome[][] => fitted.map(({ policy }) => replayRuns(policy, pick(rows, test)));
    for (const [name, method] of Object.entries({ daa, ...RUN_BASELINES })) {
      const settings = outcomes.get(name) ?? RUN_COST_WEIGHTS.map((): RunOutcome[] => []);
      outcomes.set(name, settings);
      method({ ...options, rows, features, training, test }).forEach((list, setting) =>
        list.forEach((outcome, place) => (settings[setting]![test[place]!] = outcome)),
      );
    }
    onProgress?.(fold + 1, folds);
  }

  const resultsOf = (list: readonly RunOutcome[]): Series['results'] =>
    list.map(({ success, costUsd, latencyMs }) => ({ correct: success, costUsd, latencyMs }));
  const seriesOf = (list: RunOutcome[], setting: number): Series => ({
    label: `cost weight ${RUN_COST_WEIGHTS[setting]}`,
    results: resultsOf(list),
  });
  const [cheapest] = [...trialCounts(rows).keys()]
    .map((model) =>
      replayRuns(
        ladderPolicy([{ model }], model),
        rows.filter(({ trials }) => trials.has(model)),
      ),
    )
    .map(summaryOfRuns)
    .sort((first, second) => first.costUsd - second.costUsd);
  const methods = compareMethods({
    methods: new Map([...outcomes].map(([name, settings]) => [name, settings.map(seriesOf)])),
    premium: resultsOf(reference),
    cheapest: cheapest!,
    groups,
    seed,
  });

  const premium = { model: options.premium, ...summaryOfRuns(reference) };
  const costOf = (name: string): number => methods[name]!.costWithinOnePoint.value;
  const bestBaseline = Object.keys(RUN_BASELINES).reduce((best, name) => (costOf(name) < costOf(best) ? name : best));
  const { verdict, point } = verdictOf(methods.daa!.points, premium, dataset);
  const featured = { ...point, ...behaviourOfRuns(outcomes.get('daa')![methods.daa!.points.indexOf(point)]!) };
  const facts = { tasks: tasks.length, skipped, folds, split, seed, check };
  return { ...facts, premium, methods, bestBaseline, verdict, featured, kept };
}
