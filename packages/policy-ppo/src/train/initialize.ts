import { validate } from '@daa/io';
import { InputError, type Random } from '@daa/spec';
import { networkSchema, toParameters, zeroParameters, type NetworkWeights, type FlatParameters } from '../weights.ts';

interface NetworkShape {
  featureCount: number;
  actionCount: number;
  hiddenSizes: readonly number[];
}

const HIDDEN_GAIN = Math.SQRT2;
/** Small, so that the first policy is close to uniform. */
const OUTPUT_GAIN = 0.01;

/** The `initial` weights, which bring their own hidden sizes, or else random ones. */
export function startingParameters(shape: NetworkShape, random: Random, initial?: NetworkWeights): FlatParameters {
  const { featureCount, actionCount, hiddenSizes } = shape;
  if (initial) {
    validate(networkSchema, initial, 'The starting network');
    if (initial.featureCount === featureCount && initial.actionCount === actionCount) return toParameters(initial);
    throw new InputError(
      `The starting network has ${initial.featureCount} features and ${initial.actionCount} actions, ` +
        `but the task has ${featureCount} and ${actionCount}.`,
    );
  }
  const parameters = zeroParameters([featureCount, ...hiddenSizes, actionCount + 1]);
  parameters.layers.forEach(({ inputs, weights }, index) => {
    const deviation = (index < hiddenSizes.length ? HIDDEN_GAIN : OUTPUT_GAIN) / Math.sqrt(inputs);
    for (let at = 0; at < weights.length; at++) weights[at] = deviation * random.normal();
  });
  return parameters;
}
