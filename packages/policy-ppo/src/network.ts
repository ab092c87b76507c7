import { InputError, type Random } from '@daa/spec';
import { ActionDistribution, type Mask } from './distribution.ts';
import { toParameters, type Layer, type NetworkWeights, type FlatParameters } from './weights.ts';

export interface Network {
  readonly featureCount: number;
  readonly actionCount: number;
  evaluate(features: ArrayLike<number>): { logits: Float32Array; value: number };
  /** Zero for each masked action. */
  probabilities(features: ArrayLike<number>, mask?: Mask): Float64Array;
  /** The likeliest allowed action, or a sampled one when `random` is given. */
  act(features: ArrayLike<number>, mask?: Mask, random?: Random): number;
}

/** Inference in plain TypeScript. Check weights that come from a file with `networkSchema` first. */
export function createNetwork(weights: NetworkWeights): Network {
  return networkOver(toParameters(weights));
}

/** A network that follows later changes to `parameters`. */
export function networkOver({ layers, widths, featureCount, actionCount }: FlatParameters): Network {
  const activations = widths.map((width) => new Float32Array(width));
  const inputs = activations[0]!;
  const outputs = activations.at(-1)!;
  const distribution = new ActionDistribution(actionCount);
  const active: ActiveInputs = {
    values: new Float64Array(Math.max(...widths)),
    rows: new Int32Array(Math.max(...widths)),
  };

  function forward(features: ArrayLike<number>): void {
    if (features.length !== featureCount) {
      throw new InputError(`The network takes ${featureCount} features, but was given ${features.length}.`);
    }
    for (let index = 0; index < featureCount; index++) {
      const feature = features[index]!;
      if (!Number.isFinite(feature)) throw new InputError(`Feature ${index} is ${feature}, not a finite number.`);
      inputs[index] = feature;
    }
    layers.forEach((layer, index) =>
      applyLayer(layer, activations[index]!, activations[index + 1]!, index > 0, active),
    );
  }

  function distributionFor(features: ArrayLike<number>, mask?: Mask): ActionDistribution {
    if (mask && mask.length !== actionCount) {
      throw new InputError(`The network has ${actionCount} actions, but the mask has ${mask.length}.`);
    }
    forward(features);
    return distribution.fill(outputs, 0, mask);
  }

  return {
    featureCount,
    actionCount,
    evaluate(features) {
      forward(features);
      return { logits: outputs.slice(0, actionCount), value: outputs[actionCount]! };
    },
    probabilities: (features, mask) => distributionFor(features, mask).probabilities.slice(),
    act(features, mask, random) {
      const actions = distributionFor(features, mask);
      return random ? actions.sample(random) : actions.likeliest;
    },
  };
}

/** Room for a layer's inputs that are not zero, with where each one's weights start. */
interface ActiveInputs {
  values: Float64Array;
  rows: Int32Array;
}

function applyLayer(
  { inputs, outputs, weights, biases }: Layer,
  input: Float32Array,
  output: Float32Array,
  rectifyInput: boolean,
  { values, rows }: ActiveInputs,
): void {
  let count = 0;
  for (let index = 0; index < inputs; index++) {
    const value = input[index]!;
    if (rectifyInput ? value <= 0 : value === 0) continue;
    values[count] = value;
    rows[count++] = index * outputs;
  }
  let column = 0;
  // Four sums at once stay in registers and do not wait on each other.
  for (; column + 4 <= outputs; column += 4) {
    let first = biases[column]!;
    let second = biases[column + 1]!;
    let third = biases[column + 2]!;
    let fourth = biases[column + 3]!;
    for (let index = 0; index < count; index++) {
      const value = values[index]!;
      const at = rows[index]! + column;
      first += value * weights[at]!;
      second += value * weights[at + 1]!;
      third += value * weights[at + 2]!;
      fourth += value * weights[at + 3]!;
    }
    output[column] = first;
    output[column + 1] = second;
    output[column + 2] = third;
    output[column + 3] = fourth;
  }
  for (; column < outputs; column++) {
    let sum = biases[column]!;
    for (let index = 0; index < count; index++) sum += values[index]! * weights[rows[index]! + column]!;
    output[column] = sum;
  }
}
