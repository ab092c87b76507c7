import type { Random } from '@daa/spec';
import { adamStep, type AdamState } from '@daa/stats';
import { ActionDistribution } from '../distribution.ts';
import { estimateAdvantages } from './advantages.ts';
import type { BatchedNetwork } from './batched-network.ts';
import type { Hyperparameters } from './hyperparameters.ts';
import { minibatches } from './minibatches.ts';
import type { Rollout } from './rollout.ts';

/** Means over the rows. The loss is `policyLoss + valueWeight * valueLoss - entropyWeight * entropy`. */
interface LossTerms {
  policyLoss: number;
  valueLoss: number;
  entropy: number;
  /** An estimate of the KL divergence from the policy that gathered the rollout. */
  kl: number;
  /** The share of rows whose probability ratio left the clip range. */
  clipFraction: number;
}

export interface UpdateStatistics extends LossTerms {
  /** Of the returns, by the critic before the update: 1 is perfect, and 0 is no better than a constant. */
  explainedVariance: number;
}

interface Experience extends Pick<Rollout, 'masks' | 'actions' | 'logProbabilities'> {
  advantages: Float32Array;
  returns: Float32Array;
}

const MIN_DEVIATION = 1e-8;

/** One PPO update: several passes of minibatch descent over a rollout. */
export function updatePolicy(
  network: BatchedNetwork,
  optimizer: AdamState,
  rollout: Rollout,
  settings: Hyperparameters,
  random: Random,
): UpdateStatistics {
  const { advantages, returns } = estimateAdvantages(rollout, settings);
  const { mean, variance } = moments(advantages);
  const returnVariance = moments(returns).variance;
  // An advantage is a return less its predicted value, which makes it the critic's residual too.
  const explainedVariance = returnVariance > 0 ? 1 - variance / returnVariance : 0;
  const deviation = Math.sqrt(variance) + MIN_DEVIATION;
  const experience = { ...rollout, returns, advantages: advantages.map((value) => (value - mean) / deviation) };

  const { values, featureCount } = network.parameters;
  const terms: LossTerms[] = [];
  for (let epoch = 0; epoch < settings.epochs; epoch++) {
    for (const { rows, features } of minibatches(rollout.features, featureCount, settings.minibatchSize, random)) {
      const gradient = network.gradient(features, (outputs) =>
        terms.push(ppoLoss(outputs, rows, experience, settings)),
      );
      adamStep(values, gradient, optimizer, settings);
    }
  }

  const average = (name: keyof LossTerms): number => terms.reduce((sum, term) => sum + term[name], 0) / terms.length;
  return {
    policyLoss: average('policyLoss'),
    valueLoss: average('valueLoss'),
    entropy: average('entropy'),
    kl: average('kl'),
    clipFraction: average('clipFraction'),
    explainedVariance,
  };
}

/** The clipped objective on some rows. It overwrites their `outputs` with the loss's derivatives. */
export function ppoLoss(
  outputs: Float32Array,
  rows: Int32Array,
  { masks, actions, logProbabilities: oldLogProbabilities, advantages, returns }: Experience,
  { clipRange, valueWeight, entropyWeight }: Hyperparameters,
): LossTerms {
  const actionCount = outputs.length / rows.length - 1;
  const distribution = new ActionDistribution(actionCount);
  const { probabilities, logProbabilities } = distribution;
  const share = 1 / rows.length;
  const terms = { policyLoss: 0, valueLoss: 0, entropy: 0, kl: 0, clipFraction: 0 };

  for (let index = 0; index < rows.length; index++) {
    const row = rows[index]!;
    const at = index * (actionCount + 1);
    const entropy = distribution.fill(outputs, at, masks, row * actionCount).entropy();
    const taken = actions[row]!;
    const logRatio = logProbabilities[taken]! - oldLogProbabilities[row]!;
    const ratio = Math.exp(logRatio);
    const gain = ratio * advantages[row]!;
    const clippedGain = Math.min(Math.max(ratio, 1 - clipRange), 1 + clipRange) * advantages[row]!;
    const valueError = outputs[at + actionCount]! - returns[row]!;

    terms.policyLoss -= share * Math.min(gain, clippedGain);
    terms.valueLoss += share * valueError * valueError;
    terms.entropy += share * entropy;
    terms.kl += share * (ratio - 1 - logRatio);
    if (Math.abs(ratio - 1) > clipRange) terms.clipFraction += share;

    // Where the clipped gain is the smaller, the objective is flat.
    const pull = gain <= clippedGain ? gain : 0;
    for (let action = 0; action < actionCount; action++) {
      const probability = probabilities[action]!;
      const policySlope = pull * (probability - (action === taken ? 1 : 0));
      const entropySlope = -probability * (logProbabilities[action]! + entropy);
      outputs[at + action] = share * (policySlope - entropyWeight * entropySlope);
    }
    outputs[at + actionCount] = share * valueWeight * 2 * valueError;
  }
  return terms;
}

function moments(values: Float32Array): { mean: number; variance: number } {
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  return { mean, variance: values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / values.length };
}
