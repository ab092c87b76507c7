import type { Tensor1D, Tensor2D } from '@tensorflow/tfjs-core';
import { zeroParameters, type Parameters } from '../weights.ts';
import type { TensorFlow } from './backend.ts';

type LayerTensors = { weights: Tensor2D; biases: Tensor1D };

/** Replaces each of a batch's outputs by the derivative of the loss with respect to it. */
export type Differentiate = (outputs: Float32Array) => void;

/**
 * The network's forward and backward passes over many rows, on TensorFlow.js. The backward pass is written out,
 * because automatic differentiation multiplies transposed matrices, for which the wasm back end has no fast kernel.
 */
export class BatchedNetwork {
  readonly parameters: Parameters;
  readonly #tf: TensorFlow;
  readonly #gradient: Parameters;

  constructor(tf: TensorFlow, parameters: Parameters) {
    this.#tf = tf;
    this.parameters = parameters;
    this.#gradient = zeroParameters(parameters.widths);
  }

  /** Lends `work` a function from rows of features to rows of outputs, under the parameters as they are now. */
  withForward(work: (forward: (features: Float32Array) => Float32Array) => void): void {
    const layers = this.#upload();
    try {
      work((features) => {
        const outputs = this.#tf.tidy(() => this.#activations(layers, features).at(-1)!);
        const values = outputs.dataSync<'float32'>();
        outputs.dispose();
        return values;
      });
    } finally {
      this.#tf.dispose(layers);
    }
  }

  /** The loss's gradient, laid out like `parameters.values`. The next call overwrites it. */
  gradient(features: Float32Array, differentiate: Differentiate): Float32Array {
    const tf = this.#tf;
    tf.tidy(() => {
      const layers = this.#upload();
      const activations = this.#activations(layers, features);
      const outputs = activations.pop()!;
      const slopes = outputs.dataSync<'float32'>();
      differentiate(slopes);

      const rowOfOnes = tf.ones([1, outputs.shape[0]]);
      let upstream = tf.tensor2d(slopes, outputs.shape);
      for (let index = layers.length - 1; index >= 0; index--) {
        const input = activations[index]!;
        const { weights, biases } = this.#gradient.layers[index]!;
        weights.set(tf.matMul(tf.transpose(input), upstream).dataSync());
        biases.set(tf.matMul(rowOfOnes, upstream).dataSync());
        if (index > 0) upstream = tf.mul(tf.matMul(upstream, tf.transpose(layers[index]!.weights)), tf.step(input));
      }
    });
    return this.#gradient.values;
  }

  #upload(): LayerTensors[] {
    return this.parameters.layers.map(({ inputs, outputs, weights, biases }) => ({
      weights: this.#tf.tensor2d(weights, [inputs, outputs]),
      biases: this.#tf.tensor1d(biases),
    }));
  }

  /** The input, then each layer's output. */
  #activations(layers: LayerTensors[], features: Float32Array): Tensor2D[] {
    const { featureCount } = this.parameters;
    const activations = [this.#tf.tensor2d(features, [features.length / featureCount, featureCount])];
    layers.forEach(({ weights, biases }, index) => {
      const activation = index < layers.length - 1 ? 'relu' : 'linear';
      activations.push(
        this.#tf.fused.matMul({ a: activations[index]!, b: weights, bias: biases, activation }) as Tensor2D,
      );
    });
    return activations;
  }
}
