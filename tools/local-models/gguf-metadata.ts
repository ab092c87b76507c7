import { join } from 'node:path';
import { readJson } from '@daa/io';
import { GGUFValueType, serializeGgufMetadata, type GGUFTypedMetadata } from '@huggingface/gguf';
import { z } from 'zod';
import type { Checkpoint } from './checkpoint.ts';

const { ARRAY, BOOL, FLOAT32, INT32, STRING, UINT32, UINT64 } = GGUFValueType;
const GGUF_VERSION = 3;
const TOKEN_TYPES = { normal: 1, control: 3 };

const tokenizerSchema = z.object({
  added_tokens: z.array(z.object({ id: z.int() })),
  // llama.cpp names each way of splitting text. This is the one that it calls "smollm".
  pre_tokenizer: z.object({
    pretokenizers: z.tuple([z.object({ type: z.literal('Digits') }), z.object({ type: z.literal('ByteLevel') })]),
  }),
  model: z.object({
    type: z.literal('BPE'),
    vocab: z.custom<Record<string, number>>(),
    merges: z.array(z.union([z.string(), z.array(z.string()).transform((pair) => pair.join(' '))])),
  }),
});

/** The start of a GGUF file, up to its list of tensors. */
export async function ggufMetadata({ folder, config, headSize }: Checkpoint, tensorCount: number): Promise<Uint8Array> {
  const tokenizer = await readJson(join(folder, 'tokenizer.json'), tokenizerSchema);
  const chat = await readJson(join(folder, 'tokenizer_config.json'), z.object({ chat_template: z.string() }));
  const tokens: string[] = [];
  for (const [token, id] of Object.entries(tokenizer.model.vocab)) tokens[id] = token;
  const tokenTypes = tokens.map(() => TOKEN_TYPES.normal);
  for (const { id } of tokenizer.added_tokens) tokenTypes[id] = TOKEN_TYPES.control;

  const metadata = {
    version: { type: UINT32, value: GGUF_VERSION },
    tensor_count: { type: UINT64, value: BigInt(tensorCount) },
    'general.architecture': { type: STRING, value: 'llama' },
    'llama.context_length': { type: UINT32, value: config.max_position_embeddings },
    'llama.embedding_length': { type: UINT32, value: config.hidden_size },
    'llama.block_count': { type: UINT32, value: config.num_hidden_layers },
    'llama.feed_forward_length': { type: UINT32, value: config.intermediate_size },
    'llama.attention.head_count': { type: UINT32, value: config.num_attention_heads },
    'llama.attention.head_count_kv': { type: UINT32, value: config.num_key_value_heads },
    'llama.attention.layer_norm_rms_epsilon': { type: FLOAT32, value: config.rms_norm_eps },
    'llama.rope.dimension_count': { type: UINT32, value: headSize },
    'llama.rope.freq_base': { type: FLOAT32, value: config.rope_theta },
    'tokenizer.ggml.model': { type: STRING, value: 'gpt2' },
    'tokenizer.ggml.pre': { type: STRING, value: 'smollm' },
    'tokenizer.ggml.tokens': { type: ARRAY, subType: STRING, value: tokens },
    'tokenizer.ggml.token_type': { type: ARRAY, subType: INT32, value: tokenTypes },
    'tokenizer.ggml.merges': { type: ARRAY, subType: STRING, value: tokenizer.model.merges },
    'tokenizer.ggml.bos_token_id': { type: UINT32, value: config.bos_token_id },
    'tokenizer.ggml.eos_token_id': { type: UINT32, value: config.eos_token_id },
    'tokenizer.ggml.add_bos_token': { type: BOOL, value: false },
    'tokenizer.chat_template': { type: STRING, value: chat.chat_template },
  };
  // No padding yet: it belongs after the list of tensors.
  return serializeGgufMetadata(metadata as unknown as GGUFTypedMetadata, { alignment: 1 });
}
