export { traceOf, type Encoder, type Encoding, type Trace } from '@daa/spec';
export type { Embedder } from './embedder.ts';
export { createEncoder, type EncoderOptions, type TraceEncoder, type TraceEncoding } from './encoder.ts';
export { lexicalEmbedder } from './lexical.ts';
export type { EncoderWeights } from './weights.ts';
export { builtInEmbedder, loadEncoder } from './load.ts';
