import { validate } from '@daa/io';
import { z } from 'zod';

/** The paper's four strategies, by action number. */
export const ACTIONS = { premium: 0, economy: 1, hybrid: 2, verify: 3 } as const;
export const ACTION_COUNT = 4;
export const EPISODE_STEPS = 20;

/** The paper prints a price of 10 for a verification, but its tables add up only at a price of about 1. */
const PRESETS = { printed: { verifyCost: 10 }, tables: { verifyCost: 1 } } as const;
export type Preset = keyof typeof PRESETS;

export interface DomainProfile {
  /** Each episode draws its complexity uniformly from this range. */
  complexityRange: readonly [number, number];
  /** A step loses `errorPenalty * exp(penaltyGrowth * error)` of its reward. */
  errorPenalty: number;
  penaltyGrowth: number;
}

export type Domain = 'plancraft' | 'finance';

/** The paper calls its simulator PlanCraft-inspired. In finance, tasks are harder and errors cost far more. */
export const DOMAINS: Readonly<Record<Domain, DomainProfile>> = {
  plancraft: { complexityRange: [0.1, 0.9], errorPenalty: 0.1, penaltyGrowth: 0.5 },
  finance: { complexityRange: [0.3, 0.9], errorPenalty: 0.3, penaltyGrowth: 2 },
};

/** The `paper` state holds the true error, which nothing can observe in service. The `deployable` one does not. */
export type StateKind = 'paper' | 'deployable';

/**
 * The part of DAA that is taken out. Without `diversity` the state shows no divergence, without `retry` a verification
 * is billed but runs as an economy step, and without `encoder` the state shows a random complexity.
 */
export type Ablation = 'diversity' | 'retry' | 'encoder';

export interface SimOptions {
  /** Default: `printed`. */
  preset?: Preset;
  /** The paper's lambda: what the logarithm of a step's cost weighs in its reward. Default: 0.5. */
  costWeight?: number;
  /** Default: `paper`. */
  state?: StateKind;
  /** Default: `plancraft`. */
  domain?: Domain | DomainProfile;
  without?: Ablation;
  /** A divergence above this forces a verification, whatever the policy chose. Off by default. */
  verifyAbove?: number;
}

export interface SimSettings extends DomainProfile, Pick<SimOptions, 'without' | 'verifyAbove'> {
  /** By action. */
  costs: readonly number[];
  costWeight: number;
  state: StateKind;
}

const complexity = z.number().gt(0).lt(1);

const profileSchema = z.strictObject({
  complexityRange: z.tuple([complexity, complexity]).refine(([low, high]) => low <= high, 'the lower end comes first'),
  errorPenalty: z.number().nonnegative(),
  penaltyGrowth: z.number().nonnegative(),
});

export const simOptionsSchema = z.strictObject({
  preset: z.enum(['printed', 'tables']).default('printed'),
  costWeight: z.number().nonnegative().default(0.5),
  state: z.enum(['paper', 'deployable']).default('paper'),
  domain: z.union([z.enum(['plancraft', 'finance']), profileSchema]).default('plancraft'),
  without: z.enum(['diversity', 'retry', 'encoder']).optional(),
  verifyAbove: z.number().nonnegative().optional(),
});

export function resolveSettings(options: SimOptions): SimSettings {
  const { preset, domain, ...rest } = validate(simOptionsSchema, options, 'Simulator options');
  return {
    ...rest,
    ...(typeof domain === 'string' ? DOMAINS[domain] : domain),
    costs: [5, 0.5, 2, PRESETS[preset].verifyCost],
  };
}
