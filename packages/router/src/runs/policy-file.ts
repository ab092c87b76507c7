import { readJson, validate } from '@daa/io';
import { networkSchema } from '@daa/policy-ppo';
import { InputError } from '@daa/spec';
import { z } from 'zod';
import { FEATURE_COUNT, OPTION_COUNT } from './features.ts';

const RUN_POLICY_FORMAT = { format: 'daa-run-policy', version: 1 } as const;

const share = z.number().min(0).max(1);

/** A logarithm that grows in a line with the task's size, give or take `spread`. */
const gaugeSchema = z.object({ centre: z.number(), slope: z.number(), spread: z.number().positive() });

const modelForecastSchema = z.object({
  model: z.string(),
  /** Its chance of success on each reference task. */
  chances: z.array(share),
  /** Its mean cost. */
  costUsd: z.number().nonnegative(),
  /** `failureShift` is how much dearer its failed runs are. */
  logCost: gaugeSchema.extend({ failureShift: z.number() }),
});

/** A new task is taken to be like one of the reference tasks, which keep no text. */
const forecastSchema = z.object({
  /** How dear each reference task was, over all models, as a logarithm around 0. */
  sizes: z.array(z.number()).min(1),
  logTaskLength: gaugeSchema,
  /** The shares of bad runs that the check passes, and of good runs that it fails. */
  check: z.object({ misses: share, rejects: share }),
  premiumCostUsd: z.number().positive(),
  models: z.array(modelForecastSchema),
});

const rungSchema = z.object({
  model: z.string(),
  /** Its mean cost, which must fit in what is left of a budget. */
  costUsd: z.number().nonnegative().optional(),
  /** Not planned for a typical task, but there for tasks that turn out otherwise. */
  spare: z.boolean().optional(),
});

const runPolicySchema = z.object({
  format: z.literal(RUN_POLICY_FORMAT.format, 'this is not a policy for whole runs; train one on a recording of runs'),
  version: z.literal(RUN_POLICY_FORMAT.version, 'this release reads version 1; upgrade DAA, or train the policy again'),
  premium: z.string(),
  ladder: z.array(rungSchema).min(1),
  /** Without it, the ladder is climbed in order and the first pass is trusted. */
  planner: z
    .object({
      costWeight: z.number().nonnegative(),
      forecast: forecastSchema,
      /** How many of the first rungs are always tried, since their costs and verdicts tell enough to pay for them. */
      probes: z.int().nonnegative().optional(),
      network: networkSchema.optional(),
    })
    .optional(),
  /** The share of tasks that go to the premium model alone, where certification needed that. */
  premiumShare: share.optional(),
  budgetUsd: z.number().positive().optional(),
  /** The share of bad runs that the check was simulated to pass. Left out when every verdict was recorded. */
  checkMisses: share.optional(),
  /** Digests of the tasks that it was fitted to, so that an evaluation can tell. */
  fittedTo: z.array(z.string()).optional(),
  certificate: z.object({ maxLoss: share, confidence: share, tasks: z.int().positive() }).optional(),
  note: z.string().optional(),
});

export type Gauge = z.output<typeof gaugeSchema>;
export type ModelForecast = z.output<typeof modelForecastSchema>;
export type RunForecast = z.output<typeof forecastSchema>;
export type Rung = z.output<typeof rungSchema>;
export type RunPolicy = z.output<typeof runPolicySchema>;

export function ladderPolicy(ladder: Rung[], premium: string): RunPolicy {
  return { ...RUN_POLICY_FORMAT, premium, ladder };
}

export function parseRunPolicy(value: unknown, place: string): RunPolicy {
  const policy = validate(runPolicySchema, value, place);
  if (!policy.planner) return policy;
  const { forecast, network } = policy.planner;
  for (const { model } of policy.ladder) {
    if (forecast.models.find((each) => each.model === model)?.chances.length !== forecast.sizes.length)
      throw new InputError(`${place}: planner.forecast: needs a chance of ${JSON.stringify(model)} for each size`);
  }
  if (network && (network.featureCount !== FEATURE_COUNT || network.actionCount !== OPTION_COUNT))
    throw new InputError(`${place}: planner.network: expected ${FEATURE_COUNT} features and ${OPTION_COUNT} actions`);
  return policy;
}

export async function loadRunPolicy(path: string): Promise<RunPolicy> {
  return parseRunPolicy(await readJson(path, z.unknown()), path);
}
