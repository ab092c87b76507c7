import { InputError } from '@daa/spec';
import { z } from 'zod';
import type { Embedder } from './embedder.ts';
import { LAYERS, layerSize, mapLayers, type Layer, type Network } from './network.ts';

/** A weights file. Each layer is little-endian 16-bit integers in base64, to be multiplied by `scale`. */
export interface EncoderWeights {
  version: number;
  /** The id of the embedder that the weights were trained with. */
  embedder: string;
  layers: Record<Layer, { scale: number; values: string }>;
}

const VERSION = 1;
const BYTES_PER_WEIGHT = 2;
const LARGEST_INTEGER = 2 ** 15 - 1;
/** Far above any trained weight, and low enough that no sum overflows. */
const MAX_SCALE = 1000;

export const weightsSchema: z.ZodType<EncoderWeights> = z.object({
  version: z.literal(VERSION, `expected encoder weights of version ${VERSION}`),
  embedder: z.string(),
  layers: z.record(z.enum(LAYERS), z.object({ scale: z.number().min(0).max(MAX_SCALE), values: z.base64() })),
});

export function packWeights(network: Network, embedder: Embedder): EncoderWeights {
  const layers = mapLayers((layer) => {
    const weights = network[layer];
    const scale = weights.reduce((largest, weight) => Math.max(largest, Math.abs(weight)), 0) / LARGEST_INTEGER;
    const bytes = Buffer.alloc(weights.length * BYTES_PER_WEIGHT);
    if (scale > 0)
      weights.forEach((weight, index) => bytes.writeInt16LE(Math.round(weight / scale), index * BYTES_PER_WEIGHT));
    return { scale, values: bytes.toString('base64') };
  });
  return { version: VERSION, embedder: embedder.id, layers };
}

export function unpackWeights(weights: EncoderWeights, embedder: Embedder): Network {
  if (weights.embedder !== embedder.id)
    throw new InputError(`embedder: the weights were trained with "${weights.embedder}", not with "${embedder.id}"`);
  return mapLayers((layer) => {
    const { scale, values } = weights.layers[layer];
    const bytes = Buffer.from(values, 'base64');
    const unpacked = new Float32Array(layerSize(layer, embedder.size));
    if (bytes.length !== unpacked.length * BYTES_PER_WEIGHT)
      throw new InputError(
        `layers.${layer}.values: expected ${unpacked.length} weights, found ${bytes.length / BYTES_PER_WEIGHT}`,
      );
    for (let index = 0; index < unpacked.length; index++)
      unpacked[index] = scale * bytes.readInt16LE(index * BYTES_PER_WEIGHT);
    return unpacked;
  });
}
