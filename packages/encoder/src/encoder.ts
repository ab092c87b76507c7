import { hash } from 'node:crypto';
import { createRandom, DaaError, InputError, type Encoder, type Encoding, type Trace } from '@daa/spec';
import { sigmoid } from '@daa/stats/maths';
import { LRUCache } from 'lru-cache';
import { excerptOf, type Embedder } from './embedder.ts';
import { lexicalEmbedder } from './lexical.ts';
import { advance, logitOf, randomNetwork, STATE_SIZE } from './network.ts';
import { packWeights, unpackWeights, type EncoderWeights } from './weights.ts';
import { windowStart } from './window.ts';

export interface EncoderOptions {
  /** By default, the lexical embedder. */
  embedder?: Embedder;
  /** By default, the embedder's own. Without any the GRU is untrained, and both estimates are 0.5. */
  weights?: EncoderWeights;
}

export interface TraceEncoding extends Encoding {
  /** The estimated probability that the trace has already gone wrong. */
  mistake: number;
}

export interface TraceEncoder extends Encoder {
  readonly embedder: Embedder;
  readonly weights: EncoderWeights;
  encode(trace: Trace, options?: { signal?: AbortSignal }): Promise<TraceEncoding>;
}

const CACHED_EMBEDDINGS = 4096;
const CACHED_STATES = 8192;
const UNTRAINED_SEED = 1;
const ID_DIGITS = 8;

function untrainedWeights(embedder: Embedder): EncoderWeights {
  return packWeights(randomNetwork(embedder.size, createRandom(UNTRAINED_SEED)), embedder);
}

// Caches are keyed by digest, because even a slice of a string keeps the whole of it in memory.
function digestOf(text: string): string {
  return hash('sha256', text, 'base64');
}

/** Embeds each step of a trace once, and sums the steps up with a GRU. */
export function createEncoder({
  embedder = lexicalEmbedder(),
  weights = embedder.weights ?? untrainedWeights(embedder),
}: EncoderOptions = {}): TraceEncoder {
  const network = unpackWeights(weights, embedder);
  const embeddings = new LRUCache<string, Float32Array>({ max: CACHED_EMBEDDINGS });
  const states = new LRUCache<string, Float32Array>({ max: CACHED_STATES });
  const fingerprint = Object.values(network).map((layer) => hash('sha256', layer));

  async function embed(text: string, signal: AbortSignal | undefined): Promise<Float32Array> {
    if (signal?.aborted) throw new DaaError('aborted', 'Encoding was aborted.', { cause: signal.reason });
    const excerpt = excerptOf(text, embedder.maxCharacters);
    const key = digestOf(excerpt);
    let embedding = embeddings.get(key);
    if (embedding) return embedding;
    // A copy, since the vector may be a view of a larger buffer, or of one that is used again.
    embedding = (await embedder.embed(excerpt, { signal })).slice();
    if (embedding.length !== embedder.size)
      throw new InputError(
        `embedder "${embedder.id}": returned ${embedding.length} numbers, but its size is ${embedder.size}`,
      );
    embeddings.set(key, embedding);
    return embedding;
  }

  async function summarize(steps: readonly string[], signal: AbortSignal | undefined): Promise<Float32Array> {
    // Each key stands for all the steps up to its own.
    const keys: string[] = [];
    for (const step of steps)
      keys.push(digestOf(`${keys.at(-1) ?? ''}:${step.length}:${excerptOf(step, embedder.maxCharacters)}`));
    const known = keys.findLastIndex((key) => states.has(key));
    let state = known < 0 ? new Float32Array(STATE_SIZE) : states.get(keys[known]!)!;
    if (known === steps.length - 1) return state;

    let previous = known < 0 ? undefined : { state, embedding: await embed(steps[known]!, signal) };
    for (let index = known + 1; index < steps.length; index++) {
      const step = steps[index]!;
      const embedding = await embed(step, signal);
      ({ state } = advance(network, { embedding, length: step.length }, previous));
      previous = { state, embedding };
      // Every prefix is kept, since many requests may follow one opening, such as worked examples.
      states.set(keys[index]!, state);
    }
    return state;
  }

  /** The embedder reads only the task, and the lexical encoder, which scores as well on traces, reads the steps. */
  function quickEncoder(): Encoder {
    const lexical = createEncoder();
    return {
      id: `${embedder.id}+${lexical.id}`,
      stateSize: STATE_SIZE,
      embeddingSize: embedder.size,
      async encode(trace, options) {
        const [embedding, ofSteps] = await Promise.all([
          embed(trace.task, options?.signal),
          lexical.encode(trace, options),
        ]);
        return { ...ofSteps, embedding: embedding.slice() };
      },
    };
  }

  return {
    // Weights of the user's own were trained to be used.
    ...(embedder.isSlow && weights === embedder.weights && { quick: quickEncoder() }),
    id: `${embedder.id}-${hash('sha256', fingerprint.join()).slice(0, ID_DIGITS)}`,
    stateSize: STATE_SIZE,
    embeddingSize: embedder.size,
    embedder,
    weights,
    async encode({ task, steps }, { signal } = {}) {
      const embedding = await embed(task, signal);
      const state = await summarize(steps.slice(windowStart(steps.length)), signal);
      return {
        // Copies, so that a caller cannot alter the caches.
        state: state.slice(),
        embedding: embedding.slice(),
        complexity: sigmoid(logitOf(network.difficulty, state)),
        mistake: sigmoid(logitOf(network.mistake, state)),
      };
    },
  };
}
