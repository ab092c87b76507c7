import { InputError } from '@daa/spec';
import type { Embedder } from '../embedder.ts';
import { createEncoder, type TraceEncoder } from '../encoder.ts';
import { dot, normalize } from '../vectors.ts';
import weights from '../weights/minilm.json' with { type: 'json' };
import { sentenceEmbedder } from './sentence-embedder.ts';

export { sentenceEmbedder, type SentenceEmbedderOptions } from './sentence-embedder.ts';

export interface MiniLmOptions {
  /** A folder, or another Hugging Face id, that holds a copy of `Xenova/all-MiniLM-L6-v2`. */
  model?: string;
}

const HUB_ID = 'Xenova/all-MiniLM-L6-v2';
const SIZE = 384;

/** How the model's embedding of a sentence begins. Another model's would feed the weights nonsense, unnoticed. */
const PROBE = {
  text: 'Most steps are easy.',
  start: Float32Array.of(-0.02, 0.047, 0.039, 0.01, -0.044, -0.008, -0.112, 0.05, -0.134, 0.051, -0.007, -0.009),
  minSimilarity: 0.95,
};

/** all-MiniLM-L6-v2 in 8 bits. It is downloaded on first use, unless `model` is a folder. */
export function miniLmEmbedder({ model = HUB_ID }: MiniLmOptions = {}): Embedder {
  const embedder = sentenceEmbedder({ id: 'minilm-1', model, size: SIZE });
  let recognized = false;
  return {
    ...embedder,
    weights,
    isSlow: true,
    async embed(text, options) {
      if (!recognized) {
        const probe = await embedder.embed(PROBE.text, options);
        const similarity = dot(normalize(PROBE.start.slice()), normalize(probe.slice(0, PROBE.start.length)));
        if (similarity < PROBE.minSimilarity)
          throw new InputError(`${model}: is not all-MiniLM-L6-v2; use sentenceEmbedder() for another model`);
        recognized = true;
      }
      return embedder.embed(text, options);
    },
  };
}

/** The encoder of the paper, with the shipped weights. */
export function miniLmEncoder(options?: MiniLmOptions): TraceEncoder {
  return createEncoder({ embedder: miniLmEmbedder(options) });
}
