import type { Tensor1D } from '@tensorflow/tfjs-core';
import { zeroParameters, type FlatParameters } from '../weights.ts';
import type { Kernels, Matrix } from './kernels.ts';

type LayerTensors = { weights: Matrix; biases: Tensor1D };

/** Replaces each of a batch's outputs by the derivative of the loss with respect to it. */
type Differentiate = (outputs: Float32Array) => void;

/**
 * The network's forward and backward passes over many rows, on TensorFlow.js. The backward pass is written out,
 * since automatic differentiation would take the slow forms that `Kernels` avoids.
 */
export class BatchedNetwork {
  readonly parameters: FlatParameters;
  readonly #kernels: Kernels;
  readonly #gradient: FlatParameters;

  constructor(kernels: Kernels, parameters: FlatParameters) {
    this.#kernels = kernels;
    this.parameters = parameters;
    this.#gradient = zeroParameters(parameters.widths);
  }

  /** Lends `work` a function from rows of features to rows of outputs, under the parameters as they are now. */
  withForward(work: (forward: (features: Float32Array) => Float32Array) => void): void {
    const { tf } = this.#kernels;
    const layers = this.#upload();
    try {
      work((features) => {
        const outputs = tf.tidy(() => this.#activations(layers, features).at(-1)!);
        const values = outputs.dataSync<'float32'>();
        outputs.dispose();
        return values;
      });
    } finally {
      tf.dispose(layers);
    }
  }

  /** The loss's gradient, laid out like `parameters.values`. The next call overwrites it. */
  gradient(features: Float32Array, differentiate: Differentiate): Float32Array {
    const { tf, multiply, reluSlope } = this.#kernels;
    tf.tidy(() => {
      const layers = this.#upload();
      const activations = this.#activations(layers, features);
      const outputs = activations.pop()!;
      const slopes = outputs.dataSync<'float32'>();
      differentiate(slopes);

      const rowOfOnes = this.#matrix(new Float32Array(outputs.shape[1]).fill(1), outputs.shape[1]);
      let upstream = this.#matrix(slopes, outputs.shape[2]);
      for (let index = layers.length - 1; index >= 0; index--) {
        const input = activations[index]!;
        const { weights, biases } = this.#gradient.layers[index]!;
        weights.set(multiply(input, upstream, 'left').dataSync());
        biases.set(multiply(rowOfOnes, upstream).dataSync());
        if (index > 0) upstream = tf.mul(multiply(upstream, layers[index]!.weights, 'right'), reluSlope(input));
      }
    });
    return this.#gradient.values;
  }

  #matrix(values: Float32Array, columns: number): Matrix {
    return this.#kernels.tf.tensor3d(values, [1, values.length / columns, columns]);
  }

  #upload(): LayerTensors[] {
    return this.parameters.layers.map(({ outputs, weights, biases }) => ({
      weights: this.#matrix(weights, outputs),
      biases: this.#kernels.tf.tensor1d(biases),
    }));
  }

  /** The input, then each layer's output. */
  #activations(layers: LayerTensors[], features: Float32Array): Matrix[] {
    const activations = [this.#matrix(features, this.parameters.featureCount)];
    layers.forEach(({ weights, biases }, index) => {
      const activation = index < layers.length - 1 ? 'relu' : 'linear';
      activations.push(this.#kernels.dense(activations[index]!, weights, biases, activation));
    });
    return activations;
  }
}
