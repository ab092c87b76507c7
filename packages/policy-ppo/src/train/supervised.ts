import { setImmediate } from 'node:timers/promises';
import { validate } from '@daa/io';
import { createRandom, InputError } from '@daa/spec';
import { adamStep, createAdamState } from '@daa/stats';
import { z } from 'zod';
import { ActionDistribution, type Mask } from '../distribution.ts';
import { toWeights, type NetworkWeights } from '../weights.ts';
import { defaultBackend, loadKernels, type Backend } from './backend.ts';
import { BatchedNetwork } from './batched-network.ts';
import { DEFAULT_HYPERPARAMETERS, hiddenSizesSchema } from './hyperparameters.ts';
import { startingParameters } from './initialize.ts';
import { minibatches } from './minibatches.ts';

/** Each list has one entry per example. */
interface Examples {
  features: readonly ArrayLike<number>[];
  masks?: readonly Mask[];
  /** Action probabilities, zero where masked. A row scaled to sum to `w` counts `w` times for the actor. */
  targets: readonly ArrayLike<number>[];
  /** The critic's targets. Without them the critic is not trained. */
  values?: ArrayLike<number>;
}

export interface SupervisedOptions extends Examples {
  seed: number;
  /** Default: [64, 64]. Empty makes a linear policy. */
  hiddenSizes?: number[];
  /** Weights to start from, which bring their own hidden sizes. */
  initial?: NetworkWeights;
  /** Default: 30. */
  epochs?: number;
  /** Default: 256. */
  minibatchSize?: number;
  /** It falls in a line to zero. Default: 0.01. */
  learningRate?: number;
  /** Decoupled, as in AdamW. Default: 0. */
  weightDecay?: number;
  /** Of the value's mean squared error, beside the cross-entropy. Default: 0.5. */
  valueWeight?: number;
  backend?: Backend;
  signal?: AbortSignal;
}

const settingsSchema = z.object({
  seed: z.number(),
  hiddenSizes: hiddenSizesSchema.default(DEFAULT_HYPERPARAMETERS.hiddenSizes),
  epochs: z.int().positive().default(30),
  minibatchSize: z.int().positive().default(256),
  learningRate: z.number().positive().default(0.01),
  weightDecay: z.number().nonnegative().default(0),
  valueWeight: z.number().nonnegative().default(DEFAULT_HYPERPARAMETERS.valueWeight),
});

const MAX_GRADIENT_NORM = 5;

/** Fits the actor to given action probabilities and the critic to given values: a warm start for `trainPpo`. */
export async function fitSupervised(options: SupervisedOptions): Promise<NetworkWeights> {
  const { seed, hiddenSizes, epochs, minibatchSize, learningRate, weightDecay, valueWeight } = validate(
    settingsSchema,
    options,
    'fitSupervised',
  );
  const { featureCount, actionCount } = checkExamples(options);
  const random = createRandom(seed);
  const parameters = startingParameters({ featureCount, actionCount, hiddenSizes }, random, options.initial);
  const network = new BatchedNetwork(await loadKernels(options.backend ?? defaultBackend()), parameters);
  const optimizer = createAdamState(parameters.values.length);
  const allFeatures = new Float32Array(options.features.length * featureCount);
  options.features.forEach((row, index) => allFeatures.set(row, index * featureCount));

  const totalSteps = epochs * Math.ceil(options.features.length / minibatchSize);
  for (let epoch = 0; epoch < epochs; epoch++) {
    options.signal?.throwIfAborted();
    for (const { rows, features } of minibatches(allFeatures, featureCount, minibatchSize, random)) {
      const gradient = network.gradient(features, (outputs) => supervisedLoss(outputs, rows, options, valueWeight));
      adamStep(parameters.values, gradient, optimizer, {
        learningRate: learningRate * (1 - optimizer.steps / totalSteps),
        maxGradientNorm: MAX_GRADIENT_NORM,
        weightDecay,
      });
    }
    await setImmediate();
  }
  return toWeights(parameters);
}

/** Mean cross-entropy plus weighted squared value error. It overwrites `outputs` with the loss's derivatives. */
export function supervisedLoss(
  outputs: Float32Array,
  rows: Int32Array,
  { masks, targets, values }: Examples,
  valueWeight: number,
): number {
  const actionCount = outputs.length / rows.length - 1;
  const distribution = new ActionDistribution(actionCount);
  const share = 1 / rows.length;
  let loss = 0;
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index]!;
    const at = index * (actionCount + 1);
    const { probabilities, logProbabilities } = distribution.fill(outputs, at, masks?.[row]);
    const target = targets[row]!;
    let weight = 0;
    for (let action = 0; action < actionCount; action++) weight += target[action]!;
    for (let action = 0; action < actionCount; action++) {
      loss -= share * target[action]! * logProbabilities[action]!;
      outputs[at + action] = share * (weight * probabilities[action]! - target[action]!);
    }
    const valueError = values ? outputs[at + actionCount]! - values[row]! : 0;
    loss += share * valueWeight * valueError * valueError;
    outputs[at + actionCount] = share * valueWeight * 2 * valueError;
  }
  return loss;
}

function checkExamples({ features, masks, targets, values }: Examples): { featureCount: number; actionCount: number } {
  const refuse = (problem: string): never => {
    throw new InputError(`fitSupervised: ${problem}`);
  };
  const expectLength = (list: ArrayLike<unknown> | undefined, length: number, name: string): void => {
    if (list && list.length !== length) refuse(`${name}: expected ${length} entries, found ${list.length}`);
  };
  if (features.length === 0) refuse('features: there are no examples');
  for (const [name, list] of Object.entries({ masks, targets, values })) expectLength(list, features.length, name);

  const featureCount = features[0]!.length;
  const actionCount = targets[0]!.length;
  targets.forEach((target, row) => {
    const mask = masks?.[row];
    expectLength(features[row], featureCount, `features[${row}]`);
    expectLength(target, actionCount, `targets[${row}]`);
    expectLength(mask, actionCount, `masks[${row}]`);
    for (let action = 0; action < actionCount; action++) {
      if (!(target[action]! >= 0)) refuse(`targets[${row}][${action}]: expected a probability`);
      if (mask && !mask[action] && target[action]! > 0) refuse(`targets[${row}][${action}]: the action is masked`);
    }
  });
  return { featureCount, actionCount };
}
