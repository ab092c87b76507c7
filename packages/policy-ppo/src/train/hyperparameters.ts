import { z } from 'zod';

export interface Hyperparameters {
  /** Ignored when training starts from given weights. Empty makes a linear policy. */
  hiddenSizes: number[];
  /** Environments that run side by side. */
  envCount: number;
  /** Steps that each environment takes between updates. */
  stepsPerEnv: number;
  epochs: number;
  minibatchSize: number;
  learningRate: number;
  /** Lowers the learning rate in a line to zero over the run. */
  annealLearningRate: boolean;
  discount: number;
  gaeLambda: number;
  clipRange: number;
  /** Of the value's mean squared error in the loss. */
  valueWeight: number;
  entropyWeight: number;
  maxGradientNorm: number;
  /** Multiplies rewards before learning, so the network's value is in these units. Aim for returns of about 1. */
  rewardScale: number;
}

const count = z.int().positive();
const fraction = z.number().min(0).max(1);

export const hiddenSizesSchema: z.ZodType<number[]> = z.array(count);

export const hyperparametersSchema: z.ZodType<Hyperparameters> = z.strictObject({
  hiddenSizes: hiddenSizesSchema,
  envCount: count,
  stepsPerEnv: count,
  epochs: count,
  minibatchSize: count,
  learningRate: z.number().positive(),
  annealLearningRate: z.boolean(),
  discount: fraction,
  gaeLambda: fraction,
  clipRange: z.number().positive(),
  valueWeight: z.number().nonnegative(),
  entropyWeight: z.number().nonnegative(),
  maxGradientNorm: z.number().positive(),
  rewardScale: z.number().positive(),
});

/** The DAA paper's settings: batches of five 20-step episodes, taken whole. */
export const PAPER_HYPERPARAMETERS: Readonly<Hyperparameters> = {
  hiddenSizes: [64, 64],
  envCount: 5,
  stepsPerEnv: 20,
  epochs: 4,
  minibatchSize: 100,
  learningRate: 3e-4,
  annealLearningRate: false,
  discount: 0.99,
  gaeLambda: 0.95,
  clipRange: 0.2,
  valueWeight: 0.5,
  entropyWeight: 0.01,
  maxGradientNorm: 0.5,
  rewardScale: 1,
};

export const DEFAULT_HYPERPARAMETERS: Readonly<Hyperparameters> = {
  ...PAPER_HYPERPARAMETERS,
  envCount: 64,
  minibatchSize: 128,
  learningRate: 3e-3,
  annealLearningRate: true,
  gaeLambda: 0.8,
};
