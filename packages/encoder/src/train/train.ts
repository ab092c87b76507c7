import { createRandom } from '@daa/spec';
import type { Embedder } from '../embedder.ts';
import { lexicalEmbedder } from '../lexical.ts';
import { randomNetwork } from '../network.ts';
import { packWeights, unpackWeights, type EncoderWeights } from '../weights.ts';
import { meanPooling, untrainedGru } from './baselines.ts';
import { calibrate } from './calibrate.ts';
import { evaluate, type EvaluationRow } from './evaluate.ts';
import type { Example } from './examples.ts';
import { fit, MAX_EPOCHS } from './fit.ts';
import { gruLearner, type Learner } from './learners.ts';
import { embedExamples, type OnProgress, type Sequence } from './sequences.ts';
import { splitByGroup, type Part } from './split.ts';

export interface TrainOptions {
  /** By default, the lexical embedder. */
  embedder?: Embedder;
  seed?: number;
  /** Examples from elsewhere, which are only scored. */
  outside?: readonly Example[];
  onProgress?: OnProgress;
}

export interface Training {
  weights: EncoderWeights;
  examples: Record<Part, number>;
  /** On the test part, which neither training nor calibration saw. */
  heldOut: EvaluationRow[];
  outside: EvaluationRow[];
}

const LEARNING_RATES = { encoder: 0.001, untrainedGru: 0.03, meanPooling: 0.03 };

/** Trains and calibrates the GRU, and scores it beside baselines that are trained on the same split. */
export async function trainEncoder(
  examples: readonly Example[],
  { embedder = lexicalEmbedder(), seed = 1, outside = [], onProgress }: TrainOptions = {},
): Promise<Training> {
  const random = createRandom(seed);
  const parts = splitByGroup(examples, random);
  // Embedding fills the first half of the progress, and the GRU's epochs the second.
  const all = [...examples, ...outside];
  const embedded = await embedExamples(all, embedder, (done) => onProgress?.(done, 2 * all.length));
  const onEpoch = (done: number): void =>
    onProgress?.(Math.round(all.length * (1 + done / MAX_EPOCHS)), 2 * all.length);
  const examplesIn = (part: Part): Sequence[][] => embedded.filter((_, index) => parts[index] === part);
  const [training, validation, test] = [examplesIn('training'), examplesIn('validation'), examplesIn('test')];
  const data = { training: training.flat(), validation: validation.flat(), random };

  const gru = gruLearner(randomNetwork(embedder.size, random));
  fit(gru, { ...data, learningRate: LEARNING_RATES.encoder, onEpoch });
  calibrate(gru, data.validation);
  const weights = packWeights(gru.parameters, embedder);

  const trained = (learner: Learner, learningRate: number): Learner => {
    fit(learner, { ...data, learningRate });
    return learner;
  };
  const learners = {
    // Scored as saved, after rounding.
    encoder: gruLearner(unpackWeights(weights, embedder)),
    untrainedGru: trained(untrainedGru(embedder.size, random), LEARNING_RATES.untrainedGru),
    meanPooling: trained(meanPooling(embedder.size), LEARNING_RATES.meanPooling),
  };
  return {
    weights,
    examples: { training: training.length, validation: validation.length, test: test.length },
    heldOut: evaluate(learners, test.flat()),
    outside: evaluate(learners, embedded.slice(examples.length).flat()),
  };
}
