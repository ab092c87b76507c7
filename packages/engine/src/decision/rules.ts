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
  const names = [...economy, premium, ...(options.fallbacks ?? [])].map(({ name }) => name);
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated !== undefined)
    throw new InputError(`Arbitrator options: two models are named "${repeated}"; give each its own name`);
  return {
    premium,
    economy: [...economy],
    pool: new Map([...economy, premium].map((model) => [model.name, model])),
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
