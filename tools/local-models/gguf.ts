/// <reference lib="esnext.float16" />
import { appendFileSync, writeFileSync } from 'node:fs';
import { GGMLQuantizationType } from '@huggingface/gguf';
import type { Checkpoint, Tensor } from './checkpoint.ts';
import { ggufMetadata } from './gguf-metadata.ts';
import { BLOCK_SIZE, quantize } from './quantize.ts';

const ALIGNMENT = 32;
const SCALE_BYTES = 2;
const BLOCK_BYTES = SCALE_BYTES + BLOCK_SIZE;

const LAYER_TENSORS = {
  attn_norm: 'input_layernorm',
  attn_q: 'self_attn.q_proj',
  attn_k: 'self_attn.k_proj',
  attn_v: 'self_attn.v_proj',
  attn_output: 'self_attn.o_proj',
  ffn_norm: 'post_attention_layernorm',
  ffn_gate: 'mlp.gate_proj',
  ffn_up: 'mlp.up_proj',
  ffn_down: 'mlp.down_proj',
};

/** Pairs of a name in GGUF and the name in the checkpoint. */
function tensorNames(layers: number): [string, string][] {
  const names = Object.entries({ token_embd: 'embed_tokens', output_norm: 'norm' });
  for (let layer = 0; layer < layers; layer++) {
    for (const [name, source] of Object.entries(LAYER_TENSORS))
      names.push([`blk.${layer}.${name}`, `layers.${layer}.${source}`]);
  }
  return names;
}

/** The checkpoint rotates a head's first half against its second, and llama.cpp rotates neighbours. */
function interleaveHalves({ shape, values }: Tensor, headSize: number): Tensor {
  const [rows, columns] = shape as [number, number];
  const interleaved = new Float32Array(values.length);
  for (let row = 0; row < rows; row++) {
    const inHead = row % headSize;
    const source = row - inHead + Math.floor(inHead / 2) + ((inHead % 2) * headSize) / 2;
    interleaved.set(values.subarray(source * columns, (source + 1) * columns), row * columns);
  }
  return { shape, values: interleaved };
}

function quantizedBytes(values: Float32Array): Uint8Array {
  const { levels, scales } = quantize(values);
  const bytes = new Uint8Array(scales.length * BLOCK_BYTES);
  const view = new DataView(bytes.buffer);
  scales.forEach((scale, block) => {
    view.setFloat16(block * BLOCK_BYTES, scale, true);
    bytes.set(levels.subarray(block * BLOCK_SIZE, (block + 1) * BLOCK_SIZE), block * BLOCK_BYTES + SCALE_BYTES);
  });
  return bytes;
}

const uint32 = (value: number): Uint8Array => new Uint8Array(Uint32Array.of(value).buffer);
const uint64 = (value: number): Uint8Array => new Uint8Array(BigUint64Array.of(BigInt(value)).buffer);
const aligned = (length: number): number => Math.ceil(length / ALIGNMENT) * ALIGNMENT;
const padded = (bytes: Uint8Array): Uint8Array => Buffer.concat([bytes], aligned(bytes.length));

/** Matrices become Q8_0, and vectors stay float32. */
export async function writeGguf(checkpoint: Checkpoint, path: string): Promise<void> {
  const names = tensorNames(checkpoint.config.num_hidden_layers);
  const header = [await ggufMetadata(checkpoint, names.length)];
  let offset = 0;
  for (const [name, source] of names) {
    const shape = checkpoint.shapeOf(source);
    const isMatrix = shape.length === 2;
    const label = Buffer.from(`${name}.weight`);
    const type = isMatrix ? GGMLQuantizationType.Q8_0 : GGMLQuantizationType.F32;
    header.push(
      uint64(label.length),
      label,
      uint32(shape.length),
      ...shape.toReversed().map(uint64),
      uint32(type),
      uint64(offset),
    );
    const count = shape.reduce((product, size) => product * size);
    offset += aligned(isMatrix ? (count / BLOCK_SIZE) * BLOCK_BYTES : count * Float32Array.BYTES_PER_ELEMENT);
  }
  writeFileSync(path, padded(Buffer.concat(header)));

  for (const [name, source] of names) {
    const tensor = checkpoint.read(source);
    const { shape, values } = /attn_[qk]$/.test(name) ? interleaveHalves(tensor, checkpoint.headSize) : tensor;
    appendFileSync(path, padded(shape.length === 2 ? quantizedBytes(values) : new Uint8Array(values.buffer)));
  }
}
