import { z } from 'zod';

/** An actor-critic as plain JSON. The hidden layers use ReLU. The last layer gives one logit per action, then the value. */
export interface NetworkWeights {
  version: 1;
  featureCount: number;
  actionCount: number;
  /** `weights[input * biases.length + output]` joins an input to an output. */
  layers: { weights: number[]; biases: number[] }[];
}

export const networkSchema: z.ZodType<NetworkWeights> = z
  .object({
    version: z.literal(1),
    featureCount: z.int().positive(),
    actionCount: z.int().positive(),
    layers: z.array(z.object({ weights: z.array(z.number()), biases: z.array(z.number()).min(1) })).min(1),
  })
  .superRefine(({ featureCount, actionCount, layers }, context) => {
    const expectLength = (list: number[], length: number, index: number, field: string): void => {
      if (list.length === length) return;
      const message = `expected ${length} numbers, found ${list.length}`;
      context.addIssue({ code: 'custom', path: ['layers', index, field], message });
    };
    layers.forEach(({ weights, biases }, index) => {
      if (index === layers.length - 1) expectLength(biases, actionCount + 1, index, 'biases');
      expectLength(weights, (layers[index - 1]?.biases.length ?? featureCount) * biases.length, index, 'weights');
    });
  });

export interface Layer {
  inputs: number;
  outputs: number;
  weights: Float32Array;
  biases: Float32Array;
}

/** A network's numbers in one array, which `layers` are views of, so that an optimiser can treat them alike. */
export interface FlatParameters {
  values: Float32Array;
  layers: Layer[];
  /** The width of the input, of each hidden layer, and of the output. */
  widths: number[];
  featureCount: number;
  actionCount: number;
}

export function zeroParameters(widths: number[]): FlatParameters {
  const shapes = widths.slice(1).map((outputs, index) => ({ inputs: widths[index]!, outputs }));
  const values = new Float32Array(shapes.reduce((sum, { inputs, outputs }) => sum + (inputs + 1) * outputs, 0));
  let used = 0;
  const take = (count: number): Float32Array => values.subarray(used, (used += count));
  const layers = shapes.map((shape) => ({
    ...shape,
    weights: take(shape.inputs * shape.outputs),
    biases: take(shape.outputs),
  }));
  return { values, layers, widths, featureCount: widths[0]!, actionCount: widths.at(-1)! - 1 };
}

export function toParameters({ featureCount, layers }: NetworkWeights): FlatParameters {
  const parameters = zeroParameters([featureCount, ...layers.map(({ biases }) => biases.length)]);
  parameters.layers.forEach(({ weights, biases }, index) => {
    weights.set(layers[index]!.weights);
    biases.set(layers[index]!.biases);
  });
  return parameters;
}

export function toWeights({ featureCount, actionCount, layers }: FlatParameters): NetworkWeights {
  return {
    version: 1,
    featureCount,
    actionCount,
    layers: layers.map(({ weights, biases }) => ({ weights: toNumbers(weights), biases: toNumbers(biases) })),
  };
}

/** Nine significant digits bring any 32-bit float back exactly, in half the text. */
const FLOAT32_DIGITS = 9;

export function toNumbers(values: Float32Array): number[] {
  return Array.from(values, (value) => Number(value.toPrecision(FLOAT32_DIGITS)));
}
