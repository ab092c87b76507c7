import { createWriteStream, existsSync, openSync, readSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { readJson } from '@daa/io';
import { z } from 'zod';

export const TEXT_FILES = ['config.json', 'generation_config.json', 'tokenizer.json', 'tokenizer_config.json'];
const WEIGHTS_FILE = 'model.safetensors';
const HEADER_LENGTH_BYTES = 8;

// The literals refuse the variants that the writers do not build.
const configSchema = z.looseObject({
  model_type: z.literal('llama'),
  torch_dtype: z.literal('bfloat16'),
  tie_word_embeddings: z.literal(true),
  attention_bias: z.literal(false).optional(),
  mlp_bias: z.literal(false).optional(),
  rope_scaling: z.null().optional(),
  hidden_size: z.int(),
  intermediate_size: z.int(),
  num_hidden_layers: z.int(),
  num_attention_heads: z.int(),
  num_key_value_heads: z.int(),
  max_position_embeddings: z.int(),
  rms_norm_eps: z.number(),
  rope_theta: z.number(),
  bos_token_id: z.int(),
  eos_token_id: z.int(),
});

export interface Tensor {
  shape: number[];
  values: Float32Array;
}

export interface Checkpoint {
  folder: string;
  config: z.output<typeof configSchema>;
  headSize: number;
  shapeOf(name: string): number[];
  read(name: string): Tensor;
}

/** Fetches the files that the folder lacks. */
export async function download(hubId: string, folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const file of [...TEXT_FILES, WEIGHTS_FILE]) {
    const path = join(folder, file);
    if (existsSync(path)) continue;
    const response = await fetch(`https://huggingface.co/${hubId}/resolve/main/${file}`);
    if (!response.ok) throw new Error(`${hubId}: ${file}: the hub answered ${response.status}`);
    await pipeline(response.body!, createWriteStream(`${path}.partial`));
    await rename(`${path}.partial`, path);
  }
}

export async function openCheckpoint(folder: string): Promise<Checkpoint> {
  const config = await readJson(join(folder, 'config.json'), configSchema);
  const file = openSync(join(folder, WEIGHTS_FILE), 'r');
  const bytesAt = (position: number, length: number): Buffer => {
    const bytes = Buffer.alloc(length);
    if (readSync(file, bytes, 0, length, position) < length) throw new Error(`${folder}: ${WEIGHTS_FILE} is cut short`);
    return bytes;
  };
  const headerLength = Number(bytesAt(0, HEADER_LENGTH_BYTES).readBigUInt64LE());
  const header = JSON.parse(bytesAt(HEADER_LENGTH_BYTES, headerLength).toString()) as Record<
    string,
    { shape: number[]; data_offsets: [number, number] }
  >;

  return {
    folder,
    config,
    headSize: config.hidden_size / config.num_attention_heads,
    shapeOf: (name) => header[`model.${name}.weight`]!.shape,
    read(name) {
      const {
        shape,
        data_offsets: [start, end],
      } = header[`model.${name}.weight`]!;
      const halves = new Uint16Array(bytesAt(HEADER_LENGTH_BYTES + headerLength + start, end - start).buffer);
      // A bfloat16 is the upper half of a float32.
      const words = new Uint32Array(halves.length);
      for (let index = 0; index < halves.length; index++) words[index] = halves[index]! << 16;
      return { shape, values: new Float32Array(words.buffer) };
    },
  };
}
