import { sigmoid } from '@daa/stats/maths';
import {
  advance,
  GATE_WIDTH,
  INPUT_SIZE,
  logitOf,
  PROJECTED_SIZE,
  STATE_SIZE,
  type Activations,
  type Head,
  type Network,
} from '../network.ts';
import { addScaled } from '../vectors.ts';
import type { Sequence, Target } from './sequences.ts';

export type Heads = Record<Head, Float32Array>;

/** A model that `fit` can train. */
export interface Learner<Parameters extends Heads = Heads> {
  parameters: Parameters;
  /** What the heads read after each step. */
  features(sequence: Sequence): Float32Array[];
  /** Adds the gradient of the sequence's weighted cross-entropy. */
  addGradient(sequence: Sequence, gradient: Parameters): void;
}

export function logitsOf(learner: Learner, sequence: Sequence): number[] {
  const features = learner.features(sequence);
  return sequence.targets.map(({ head, position }) => logitOf(learner.parameters[head], features[position]!));
}

/** Returns the loss's slope with respect to the head's logit. */
function addHeadGradient(
  heads: Heads,
  { head, label, weight }: Target,
  features: Float32Array,
  gradient: Heads,
): number {
  const slope = weight * (sigmoid(logitOf(heads[head], features)) - label);
  addScaled(gradient[head], 0, features, 0, features.length, slope);
  gradient[head][features.length]! += slope;
  return slope;
}

/** Logistic regression on fixed features. */
export function linearLearner(size: number, features: Learner['features']): Learner {
  const parameters = { mistake: new Float32Array(size + 1), difficulty: new Float32Array(size + 1) };
  return {
    parameters,
    features,
    addGradient(sequence, gradient) {
      const rows = features(sequence);
      for (const target of sequence.targets) addHeadGradient(parameters, target, rows[target.position]!, gradient);
    },
  };
}

function unroll(network: Network, { steps }: Sequence): Activations[] {
  const activations: Activations[] = [];
  steps.forEach((step, position) => {
    const previous = activations.at(-1);
    activations.push(
      advance(network, step, previous && { state: previous.state, embedding: steps[position - 1]!.embedding }),
    );
  });
  return activations;
}

/** Takes the slope with respect to a step's state, and returns that with respect to its input and previous state. */
function stepBack(network: Network, step: Activations, stateSlope: Float32Array, gradient: Network): Float32Array {
  const inputSlope = new Float32Array(GATE_WIDTH);
  const throughUnit = (layer: keyof Network, unit: number, input: Float32Array, slope: number): void => {
    addScaled(gradient[layer], unit * GATE_WIDTH, input, 0, GATE_WIDTH, slope);
    addScaled(inputSlope, 0, network[layer], unit * GATE_WIDTH, GATE_WIDTH, slope);
  };

  for (let unit = 0; unit < STATE_SIZE; unit++) {
    const slope = stateSlope[unit]! * step.update[unit]! * (1 - step.candidate[unit]! ** 2);
    throughUnit('candidate', unit, step.candidateInput, slope);
  }
  const scaledStateSlope = inputSlope.slice(INPUT_SIZE);
  inputSlope.fill(0, INPUT_SIZE);
  for (let unit = 0; unit < STATE_SIZE; unit++) {
    const [previous, reset, update] = [step.gateInput[INPUT_SIZE + unit]!, step.reset[unit]!, step.update[unit]!];
    inputSlope[INPUT_SIZE + unit]! += scaledStateSlope[unit]! * reset + stateSlope[unit]! * (1 - update);
    throughUnit('reset', unit, step.gateInput, scaledStateSlope[unit]! * previous * reset * (1 - reset));
    throughUnit(
      'update',
      unit,
      step.gateInput,
      stateSlope[unit]! * (step.candidate[unit]! - previous) * update * (1 - update),
    );
  }
  return inputSlope;
}

/** The projection, the GRU and the heads, trained by backpropagation through time. */
export function gruLearner(network: Network): Learner<Network> {
  return {
    parameters: network,
    features: (sequence) => unroll(network, sequence).map(({ state }) => state),
    addGradient(sequence, gradient) {
      const activations = unroll(network, sequence);
      const targetsAt = Map.groupBy(sequence.targets, ({ position }) => position);
      let stateSlope: Float32Array = new Float32Array(STATE_SIZE);
      for (let position = activations.length - 1; position >= 0; position--) {
        const step = activations[position]!;
        for (const target of targetsAt.get(position) ?? []) {
          addScaled(
            stateSlope,
            0,
            network[target.head],
            0,
            STATE_SIZE,
            addHeadGradient(network, target, step.state, gradient),
          );
        }
        const inputSlope = stepBack(network, step, stateSlope, gradient);
        const { embedding } = sequence.steps[position]!;
        for (let row = 0; row < PROJECTED_SIZE; row++) {
          addScaled(gradient.projection, row * embedding.length, embedding, 0, embedding.length, inputSlope[row]!);
        }
        stateSlope = inputSlope.subarray(INPUT_SIZE);
      }
    },
  };
}
