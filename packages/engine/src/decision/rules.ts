import { InputError, toolMatcher, type ArbitratorOptions, type Diversity, type Model, type Verifier } from '@daa/spec';

const DOUBT_THRESHOLD = 1;

/** All the settings, besides the policy, that change how a step is decided. */
export interface Rules {
  premium: Model;
  economy: readonly Model[];
  /** Every model by name, the premium one last. */
  pool: ReadonlyMap<string, Model>;
  diversity: Diversity;
  judge: Model | undefined;
  verifier: Verifier | undefined;
  irreversibleTools: readonly string[];
  isIrreversible(tool: string): boolean;
  doubtThreshold: number;
  parallel: boolean;
  bestEffort: boolean;
  /** Whether a step that no model settles can be put to a person. */
  hasPerson: boolean;
}

export function rulesOf(options: ArbitratorOptions & { diversity: Diversity }): Rules {
  const { premium, economy = [], diversity, judge, verifier, irreversibleTools = [] } = options;
  const pool = new Map<string, Model>();
  for (const model of [...economy, premium]) {
    if (pool.has(model.name))
      throw new InputError(`Arbitrator options: two models are named "${model.name}"; give each its own name`);
    pool.set(model.name, model);
  }
  return {
    premium,
    economy: [...economy],
    pool,
    diversity,
    judge,
    verifier,
    irreversibleTools,
    isIrreversible: toolMatcher(irreversibleTools),
    doubtThreshold: options.doubtThreshold ?? DOUBT_THRESHOLD,
    parallel: options.parallel ?? false,
    bestEffort: options.bestEffort ?? false,
    hasPerson: options.onEscalate !== undefined,
  };
}
