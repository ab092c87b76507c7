import type { Random, RunProgress } from '@daa/spec';

/** What one policy did on one question. */
export interface Link {
  /** 1 or 0. */
  right: number;
  /** Relative to the premium model's mean cost, as are a chain's budget and spending. */
  cost: number;
}

/** What each policy did on one question, from the most careful policy to the cheapest. */
export type Options = readonly Link[];

export type Progress = Required<Omit<RunProgress, 'doubt'>>;

/** Picks the policy for the next step. It sees how the run stands, and nothing of the question. */
export type Pacer = (progress: Progress) => number;

export interface ChainRules {
  steps: number;
  budget: number;
}

export interface ChainResult {
  /** Every step was right, and the budget held. */
  success: number;
  overspent: number;
  cost: number;
}

export function startOf({ steps, budget }: ChainRules): Progress {
  return { step: 0, plannedSteps: steps, spentUsd: 0, budgetUsd: budget };
}

/** Chains in which no question comes twice. */
export function drawChains(questions: readonly Options[], steps: number, count: number, random: Random): Options[][] {
  return Array.from({ length: count }, () => {
    const drawn = new Set<Options>();
    while (drawn.size < steps) drawn.add(questions[random.integer(questions.length)]!);
    return [...drawn];
  });
}

/** The means over the chains. A chain stops at the step that takes it over its budget. */
export function runChains(chains: readonly Options[][], rules: ChainRules, pacer: Pacer): ChainResult {
  const totals = { success: 0, overspent: 0, cost: 0 };
  for (const chain of chains) {
    const progress = startOf(rules);
    let success = 1;
    for (; progress.step < rules.steps && progress.spentUsd <= rules.budget; progress.step++) {
      const { right, cost } = chain[progress.step]![pacer(progress)]!;
      success *= right;
      progress.spentUsd += cost;
    }
    if (progress.spentUsd > rules.budget) totals.overspent++;
    else totals.success += success;
    totals.cost += progress.spentUsd;
  }
  const count = chains.length;
  return { success: totals.success / count, overspent: totals.overspent / count, cost: totals.cost / count };
}
