import { createRandom, InputError, type Random, type RecordedQuestion } from '@daa/spec';
import { mean, pairedBootstrap, type Estimate } from '@daa/stats';
import { fitRouter, outOfFoldOutcomes, policiesOf, premiumAttempt, replayRows, type Dataset } from '@daa/router/fit';
import { foldsOf } from '../certify/split.ts';
import { prepareDataset, type DatasetOptions } from '../dataset/prepare.ts';
import { drawChains, runChains, type ChainResult, type ChainRules, type Link, type Options } from './chain.ts';
import { fitPacers, type Pacers } from './pacers.ts';

export interface ChainOptions extends DatasetOptions {
  /** The lengths of chain to try. */
  steps?: readonly number[];
  /** A chain's budget, as a share of what the premium model alone would spend on average. */
  budgetShare?: number;
  seed?: number;
}

export interface ChainScore {
  success: number;
  overspent: number;
  /** The mean for a whole chain. */
  costUsd: number;
}

export interface ChainComparison {
  premium: { model: string };
  gradedBy: Dataset['gradedBy'];
  skipped: number;
  questions: { fitted: number; heldOut: number };
  chains: {
    steps: number;
    budgetUsd: number;
    /** `premium` has no budget. */
    methods: Record<keyof Pacers | 'premium', ChainScore>;
    /** PPO's success less each other pacer's, with its 95% interval. */
    ppoGain: Record<'fixed' | 'rule', Estimate>;
  }[];
}

const FOLDS = 3;
const TEST_CHAINS = 20_000;
const MIN_BLOCKS = 5;

/** Chains are drawn within blocks that share no question, so the blocks are independent evidence for an interval. */
function drawBlocks(questions: readonly Options[], steps: number, random: Random): Options[][][] {
  const count = Math.max(Math.floor(questions.length / (2 * steps)), MIN_BLOCKS);
  return Array.from({ length: count }, (_, block) => {
    const members = questions.filter((_, index) => index % count === block);
    return drawChains(members, steps, Math.ceil(TEST_CHAINS / count), random);
  });
}

/**
 * Chains recorded questions into runs that succeed only if every step is right and the budget holds. It compares
 * one fixed policy at every step with a rule and a PPO network that switch policy as the run's budget goes.
 */
export async function compareChains(
  questions: readonly RecordedQuestion[],
  { steps: lengths = [5, 20], budgetShare = 0.2, seed = 1, onProgress, ...parts }: ChainOptions,
): Promise<ChainComparison> {
  if (!(budgetShare > 0) || !lengths.every((steps) => Number.isInteger(steps) && steps > 0))
    throw new InputError('Chains need a budget share above 0, and whole numbers of steps above 0.');
  const dataset = await prepareDataset(questions, parts);
  const longest = Math.max(...lengths);
  const needed = FOLDS * MIN_BLOCKS * longest;
  const [heldOut = [], ...rest] =
    dataset.conversations.length < needed ? [] : foldsOf(dataset.conversations, () => undefined, FOLDS, 'random', seed);
  const fitted = rest.flat();
  if (heldOut.length < MIN_BLOCKS * longest || fitted.length < longest)
    throw new InputError(`Chains of ${longest} steps need a recording of at least ${needed} different questions.`);

  const router = await fitRouter(dataset, fitted, { seed });
  const policies = policiesOf(router);
  const costUnit = router.router.meanCalls[0]!.costUsd;
  const linkOf = ({ correct, costUsd }: { correct: boolean; costUsd: number }): Link => ({
    right: Number(correct),
    cost: costUsd / costUnit,
  });
  const outOfFold = await outOfFoldOutcomes(dataset, router);
  const training = fitted.map((_, index) => outOfFold.map((list) => linkOf(list[index]!)));
  const outcomes = await dataset.replay.settle(() => policies.map((policy) => replayRows(dataset, policy, heldOut)));
  // The premium model's own answer is one more option, which no pacer picks.
  const test = heldOut.map((row, index) =>
    [...outcomes.map((list) => list[index]!), premiumAttempt(dataset.rows[row]!)].map(linkOf),
  );
  const scoreOf = (results: readonly ChainResult[]): ChainScore => ({
    success: mean(results.map(({ success }) => success)),
    overspent: mean(results.map(({ overspent }) => overspent)),
    costUsd: costUnit * mean(results.map(({ cost }) => cost)),
  });

  const random = createRandom(seed);
  const chains: ChainComparison['chains'] = [];
  for (const steps of lengths) {
    onProgress?.(chains.length + 1, lengths.length + 1);
    const rules: ChainRules = { steps, budget: budgetShare * steps };
    const pacers = await fitPacers(training, rules, random);
    const blocks = drawBlocks(test, steps, random);
    const resultsOf = (name: keyof Pacers): ChainResult[] =>
      blocks.map((block) => runChains(block, rules, pacers[name]));
    const [fixed, rule, ppo] = [resultsOf('fixed'), resultsOf('rule'), resultsOf('ppo')];
    const premium = blocks.map((block) => runChains(block, { steps, budget: Infinity }, () => policies.length));
    const gainOver = (other: ChainResult[]): Estimate =>
      pairedBootstrap(
        ppo.map(({ success }) => success),
        other.map(({ success }) => success),
        { seed },
      );
    chains.push({
      steps,
      budgetUsd: rules.budget * costUnit,
      methods: { fixed: scoreOf(fixed), rule: scoreOf(rule), ppo: scoreOf(ppo), premium: scoreOf(premium) },
      ppoGain: { fixed: gainOver(fixed), rule: gainOver(rule) },
    });
  }
  const { premium, gradedBy, skipped } = dataset;
  return {
    premium: { model: premium },
    gradedBy,
    skipped,
    questions: { fitted: fitted.length, heldOut: heldOut.length },
    chains,
  };
}
