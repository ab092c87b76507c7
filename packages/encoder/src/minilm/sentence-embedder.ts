import { createRequire } from 'node:module';
import { callWorker, locateModel } from '@daa/io/worker';
import type { Embedder } from '../embedder.ts';
import type { EmbedderSetup } from './worker.ts';

export interface SentenceEmbedderOptions {
  /** Weights and policies pin it, so give each model an id of its own. */
  id: string;
  /** A Hugging Face model id, or a folder in the layout of transformers.js. */
  model: string;
  size: number;
  /** Which ONNX file to run, as transformers.js names them. By default, `q8`. */
  dtype?: string;
}

/** Enough to fill the model's 256 tokens with prose. */
const MAX_CHARACTERS = 1500;

/** Mean-pooled sentence embeddings from an ONNX model, which runs off the event loop. */
export function sentenceEmbedder({ id, model, size, dtype = 'q8' }: SentenceEmbedderOptions): Embedder {
  const address = {
    script: createRequire(import.meta.url).resolve('#embedder-worker'),
    setup: { model: locateModel(model), dtype } satisfies EmbedderSetup,
  };
  return { id, size, maxCharacters: MAX_CHARACTERS, embed: (text, options) => callWorker(address, text, options) };
}
