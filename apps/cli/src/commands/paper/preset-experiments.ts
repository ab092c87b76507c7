import type { UpdateLog } from '@daa/policy-ppo/train';
import {
  BASELINES,
  correlateDivergence,
  pairedTTest,
  solveFrontier,
  solveOptimum,
  stratify,
  type Correlation,
  type Domain,
  type FrontierPoint,
  type Preset,
  type SimOptions,
  type StateKind,
  type Stratum,
  type Summary,
  type TTest,
} from '@daa/sim';
import { SWEEP_CLAIMS, type ABLATION_CLAIMS, type T_CLAIMS } from './claims.ts';
import type { Study } from './study.ts';

export type Contender = keyof typeof BASELINES | 'daa' | 'daaDeployable' | 'daaPaperSettings' | 'optimum';
export type Variant = keyof typeof ABLATION_CLAIMS;

interface CurvePoint {
  steps: number;
  reward: number;
}

/** Every experiment under one price of verification. The cost weight is 0.5 where none is named. */
export interface PresetResults {
  main: Record<Contender, Summary>;
  tTests: ({ against: keyof typeof T_CLAIMS; figure: 'accuracy' | 'reward' } & TTest)[];
  errorByStep: Record<Contender, number[]>;
  learningCurves: Partial<Record<Contender, CurvePoint[]>>;
  ablations: ({ variant: Variant; state: StateKind } & Summary)[];
  sweep: { costWeight: number; daa: Summary; optimum: Summary }[];
  frontier: FrontierPoint[];
  strata: Stratum[];
  correlations: ({ policy: Contender } & Correlation)[];
  transfer: ({ trainedOn: Domain; testedOn: Domain; optimumReward: number } & Summary)[];
}

const VARIANTS: Record<Variant, SimOptions> = {
  full: {},
  noDiversity: { without: 'diversity' },
  noRetry: { without: 'retry' },
  noEncoder: { without: 'encoder' },
  fixedCostWeight: { costWeight: 1 },
};

const STATES = ['paper', 'deployable'] as const;
const DOMAINS = ['plancraft', 'finance'] as const;
const COMPLEXITY_EDGES = [0.1, 0.3, 0.5, 0.7, 0.9];
const CURVE_POINTS = 50;
/** Each episode gives 20 pairs. */
const MAX_CORRELATION_EPISODES = 3000;

/** The ablations in both states, the three cost weights that they lack, finance, and the paper's hyperparameters. */
export const TRAININGS_PER_PRESET = Object.keys(VARIANTS).length * STATES.length + 3 + 1 + 1;

export async function runPresetExperiments(study: Study, preset: Preset): Promise<PresetResults> {
  const daa = await study.trial({ preset });
  return {
    ...(await mainTable(study, preset)),
    ablations: await ablations(study, preset),
    sweep: await sweep(study, preset),
    frontier: solveFrontier({ preset }),
    strata: stratify(daa.outcomes, COMPLEXITY_EDGES),
    correlations: await correlations(study, preset),
    transfer: await transfer(study, preset),
  };
}

async function mainTable(
  study: Study,
  preset: Preset,
): Promise<Pick<PresetResults, 'main' | 'tTests' | 'errorByStep' | 'learningCurves'>> {
  const trials = {
    daa: await study.trial({ preset }),
    daaDeployable: await study.trial({ preset, state: 'deployable' }),
    daaPaperSettings: await study.trial({ preset }, 'paper'),
  };
  const runs = {
    ...mapValues(BASELINES, (policy) => study.run(policy, { preset })),
    ...trials,
    optimum: study.run(solveOptimum({ preset }).policy, { preset }),
  };
  return {
    main: mapValues(runs, ({ summary }) => summary),
    tTests: (['economy', 'random', 'premium'] as const).flatMap((against) =>
      (['accuracy', 'reward'] as const).map((figure) => ({
        against,
        figure,
        ...pairedTTest(runs.daa.outcomes, runs[against].outcomes, figure),
      })),
    ),
    errorByStep: mapValues(runs, ({ errorByStep }) => errorByStep),
    learningCurves: mapValues(trials, ({ history }) => learningCurve(history)),
  };
}

/** The reward of training episodes, averaged over runs of updates. */
function learningCurve(history: readonly UpdateLog[]): CurvePoint[] {
  const logs = history.filter(({ episodeReward }) => episodeReward !== undefined);
  const groups = Map.groupBy(logs, (_log, index) => Math.floor((index * CURVE_POINTS) / logs.length));
  return Array.from(groups.values(), (group) => ({
    steps: group.at(-1)!.steps,
    reward: group.reduce((sum, { episodeReward }) => sum + episodeReward!, 0) / group.length,
  }));
}

async function ablations(study: Study, preset: Preset): Promise<PresetResults['ablations']> {
  const rows: PresetResults['ablations'] = [];
  for (const state of STATES) {
    for (const variant of Object.keys(VARIANTS) as Variant[]) {
      const { summary } = await study.trial({ preset, state, ...VARIANTS[variant] });
      rows.push({ variant, state, ...summary });
    }
  }
  return rows;
}

async function sweep(study: Study, preset: Preset): Promise<PresetResults['sweep']> {
  const rows: PresetResults['sweep'] = [];
  for (const costWeight of SWEEP_CLAIMS.keys()) {
    const options = { preset, costWeight };
    const daa = (await study.trial(options)).summary;
    rows.push({ costWeight, daa, optimum: study.run(solveOptimum(options).policy, options).summary });
  }
  return rows;
}

async function correlations(study: Study, preset: Preset): Promise<PresetResults['correlations']> {
  const sample = { ...study.test, episodes: Math.min(study.test.episodes, MAX_CORRELATION_EPISODES) };
  const policies = { ...BASELINES, daa: (await study.trial({ preset })).policy };
  return (['economy', 'premium', 'random', 'daa'] as const).map((policy) => ({
    policy,
    ...correlateDivergence(policies[policy], { preset }, sample),
  }));
}

async function transfer(study: Study, preset: Preset): Promise<PresetResults['transfer']> {
  const rows: PresetResults['transfer'] = [];
  for (const testedOn of DOMAINS) {
    const options = { preset, domain: testedOn };
    const optimumReward = study.run(solveOptimum(options).policy, options).summary.reward;
    for (const trainedOn of DOMAINS) {
      const trial = await study.trial({ preset, domain: trainedOn });
      const { summary } = trainedOn === testedOn ? trial : study.run(trial.policy, options);
      rows.push({ trainedOn, testedOn, optimumReward, ...summary });
    }
  }
  return rows;
}

function mapValues<Key extends string, From, To>(record: Record<Key, From>, map: (value: From) => To): Record<Key, To> {
  return Object.fromEntries(Object.entries<From>(record).map(([key, value]) => [key, map(value)])) as Record<Key, To>;
}
