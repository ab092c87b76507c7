import type * as TensorFlowCore from '@tensorflow/tfjs-core';

export type TensorFlow = typeof TensorFlowCore;

/** A matrix as a batch of one, which is the shape that the kernels take. */
export type Matrix = TensorFlowCore.Tensor3D;

/**
 * The steps of a pass, each in the form that is fastest on its back end. They run kernels directly, because
 * `tf.matMul` wraps each product in three reshapes, which cost more than a small product does.
 */
export interface Kernels {
  tf: TensorFlow;
  dense: (input: Matrix, weights: Matrix, biases: TensorFlowCore.Tensor1D, activation: 'relu' | 'linear') => Matrix;
  multiply: (left: Matrix, right: Matrix, transposed?: 'left' | 'right') => Matrix;
  /** 1 where a ReLU's output is positive, and otherwise 0. */
  reluSlope: (output: Matrix) => Matrix;
}

const UNTRANSPOSED = { transposeA: false, transposeB: false };

/** The wasm back end fuses a whole layer, but multiplies by a transposed matrix ten times slower than by a plain one. */
export function wasmKernels(tf: TensorFlow): Kernels {
  const flip = (matrix: Matrix): Matrix => tf.transpose(matrix, [0, 2, 1]);
  return {
    tf,
    dense: (a, b, bias, activation) =>
      tf.engine().runKernel<Matrix>(tf._FusedMatMul, { a, b, bias }, { ...UNTRANSPOSED, activation }),
    multiply(left, right, transposed) {
      const operands = {
        a: transposed === 'left' ? flip(left) : left,
        b: transposed === 'right' ? flip(right) : right,
      };
      return tf.engine().runKernel<Matrix>(tf.BatchMatMul, operands, UNTRANSPOSED);
    },
    reluSlope: (output) => tf.step(output),
  };
}

/** The native back end pays by the call, and builds its fused layer and its `step` from many calls. */
export function nativeKernels(tf: TensorFlow): Kernels {
  const multiply: Kernels['multiply'] = (a, b, transposed) => {
    const attributes = { transposeA: transposed === 'left', transposeB: transposed === 'right' };
    return tf.engine().runKernel<Matrix>(tf.BatchMatMul, { a, b }, attributes);
  };
  return {
    tf,
    dense(input, weights, biases, activation) {
      const sums = tf.add<Matrix>(multiply(input, weights), biases);
      return activation === 'relu' ? tf.relu(sums) : sums;
    },
    multiply,
    reluSlope: (output) => tf.sign(output),
  };
}
