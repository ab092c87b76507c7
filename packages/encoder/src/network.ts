import type { Random } from '@daa/spec';
import { sigmoid } from '@daa/stats/maths';
import { dot } from './vectors.ts';

export const STATE_SIZE = 64;
/** Embeddings are first projected to this many numbers, which keeps the weights small and a step quick. */
export const PROJECTED_SIZE = 29;
/** The projection, the step's length, its similarity to the step before, and a 1 for the bias. */
export const INPUT_SIZE = PROJECTED_SIZE + 3;
/** A gate reads the input followed by the state. */
export const GATE_WIDTH = INPUT_SIZE + STATE_SIZE;

/** `mistake`: the trace has gone wrong by this step. `difficulty`: the attempt will have gone wrong by its end. */
export const HEADS = ['mistake', 'difficulty'] as const;
export type Head = (typeof HEADS)[number];

export const LAYERS = ['projection', 'reset', 'update', 'candidate', ...HEADS] as const;
export type Layer = (typeof LAYERS)[number];

/** Matrices in row order. A head is one weight for each number of the state, then its bias. */
export type Network = Record<Layer, Float32Array>;

export interface EmbeddedStep {
  embedding: Float32Array;
  /** In characters, before any cut. */
  length: number;
}

/** All that one step computes. Training needs more of it than the state. */
export interface Activations {
  /** The input, then the previous state. */
  gateInput: Float32Array;
  /** The input, then the previous state scaled by the reset gate. */
  candidateInput: Float32Array;
  reset: Float32Array;
  update: Float32Array;
  candidate: Float32Array;
  state: Float32Array;
}

const TYPICAL_STEP_LENGTH = 100;
/** A new network keeps most of its state at each step. */
const INITIAL_UPDATE_BIAS = -1;

export function mapLayers<Value>(valueOf: (layer: Layer) => Value): Record<Layer, Value> {
  return Object.fromEntries(LAYERS.map((layer) => [layer, valueOf(layer)])) as Record<Layer, Value>;
}

export function layerSize(layer: Layer, embeddingSize: number): number {
  if (layer === 'projection') return PROJECTED_SIZE * embeddingSize;
  return layer === 'mistake' || layer === 'difficulty' ? STATE_SIZE + 1 : STATE_SIZE * GATE_WIDTH;
}

/** An untrained network, whose heads both answer 0.5. */
export function randomNetwork(embeddingSize: number, random: Random): Network {
  const gate = 1 / Math.sqrt(GATE_WIDTH);
  const spreads = { projection: 0.5, reset: gate, update: gate, candidate: gate, mistake: 0, difficulty: 0 };
  const network = mapLayers((layer) =>
    Float32Array.from({ length: layerSize(layer, embeddingSize) }, () => spreads[layer] * random.normal()),
  );
  for (let unit = 0; unit < STATE_SIZE; unit++)
    network.update[unit * GATE_WIDTH + INPUT_SIZE - 1] = INITIAL_UPDATE_BIAS;
  return network;
}

/** One step of the GRU. The first step of a trace has no `previous`. */
export function advance(
  network: Network,
  { embedding, length }: EmbeddedStep,
  previous?: { embedding: Float32Array; state: Float32Array },
): Activations {
  // One allocation, since typed arrays are slow to make.
  const memory = new Float32Array(2 * GATE_WIDTH + 3 * STATE_SIZE);
  let used = 0;
  const take = (size: number): Float32Array => memory.subarray(used, (used += size));
  const [gateInput, candidateInput] = [take(GATE_WIDTH), take(GATE_WIDTH)];
  const [reset, update, candidate] = [take(STATE_SIZE), take(STATE_SIZE), take(STATE_SIZE)];
  const state = new Float32Array(STATE_SIZE);

  for (let row = 0; row < PROJECTED_SIZE; row++)
    gateInput[row] = dot(embedding, network.projection, row * embedding.length);
  const similarity = previous ? dot(embedding, previous.embedding) : 0;
  gateInput.set([Math.log((1 + length) / TYPICAL_STEP_LENGTH) / 2, similarity, 1], PROJECTED_SIZE);
  if (previous) gateInput.set(previous.state, INPUT_SIZE);
  candidateInput.set(gateInput);

  for (let unit = 0; unit < STATE_SIZE; unit++) {
    reset[unit] = sigmoid(dot(gateInput, network.reset, unit * GATE_WIDTH));
    update[unit] = sigmoid(dot(gateInput, network.update, unit * GATE_WIDTH));
    candidateInput[INPUT_SIZE + unit]! *= reset[unit]!;
  }
  for (let unit = 0; unit < STATE_SIZE; unit++) {
    candidate[unit] = Math.tanh(dot(candidateInput, network.candidate, unit * GATE_WIDTH));
    state[unit] = (1 - update[unit]!) * gateInput[INPUT_SIZE + unit]! + update[unit]! * candidate[unit]!;
  }
  return { gateInput, candidateInput, reset, update, candidate, state };
}

/** The log-odds of a linear head, whose last weight is its bias. */
export function logitOf(head: Float32Array, features: Float32Array): number {
  return dot(features, head) + head[features.length]!;
}
