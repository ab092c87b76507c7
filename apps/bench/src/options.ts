import type { ArbitratorOptions, Model } from '@daa/spec';

/** `economy` is one arm for each economy model. `recording` follows premium, and asks every model at every step. */
export const ARM_KINDS = ['daa', 'premium', 'economy', 'recording'] as const;
export type ArmKind = (typeof ARM_KINDS)[number];

export interface BenchOptions {
  arbitrator: ArbitratorOptions;
  /** The folder of the log and the report. A run whose log is already there resumes. */
  out: string;
  /** The first gives the headline figures. By default DAA, premium alone, and each economy model alone. */
  arms?: readonly ArmKind[];
  /** Takes only the first cases. */
  limit?: number;
  /** Shuffles the cases before the limit is taken. */
  shuffleSeed?: number;
  /** Episodes in flight. */
  concurrency?: number;
  /** The most to spend over all arms, the judge, and every resumption. By default, `budget.totalUsd`. */
  budgetUsd?: number;
  /** Replaces the task's limit. */
  maxSteps?: number;
  maxOutputTokens?: number;
  /** Grades what no rule can. By default the arbitrator's judge, or else the premium model. */
  judge?: Model;
  /** Tells policies of the same name apart, so that a run does not resume under another. */
  policyId?: string;
  onProgress?: (done: number, total: number) => void;
}

export interface Arm {
  kind: ArmKind;
  /** The kind, and after a colon the model that answers alone. */
  name: string;
  model?: string;
}

export function armsOf({ arms, arbitrator: { premium, economy = [] } }: BenchOptions): Arm[] {
  // With no economy model, DAA is the premium model, and a second arm would pay for the same answers.
  const kinds = arms ?? (economy.length > 0 ? (['daa', 'premium', 'economy'] as const) : (['daa'] as const));
  return [...new Set(kinds)].flatMap((kind): Arm[] => {
    if (kind === 'daa') return [{ kind, name: kind }];
    return (kind === 'economy' ? economy : [premium]).map(({ name }) => ({
      kind,
      name: `${kind}:${name}`,
      model: name,
    }));
  });
}
