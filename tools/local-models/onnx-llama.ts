import type { Checkpoint } from './checkpoint.ts';
import { FLOAT, INT32, INT64, MICROSOFT, OnnxGraph, UINT8 } from './onnx-graph.ts';
import { BLOCK_SIZE, quantize } from './quantize.ts';

/** MatMulNBits stores unsigned levels, centred here. */
const ZERO_POINT = 128;
/** Lets the runtime multiply in 8-bit integers. */
const INT8_ACCURACY = 4;
const SEQUENCE_AXIS = 1;

function rotaryTables(graph: OnnxGraph, { config, headSize }: Checkpoint): string[] {
  const pairs = headSize / 2;
  const angleAt = (index: number): number => Math.floor(index / pairs) / config.rope_theta ** ((index % pairs) / pairs);
  return [Math.cos, Math.sin].map((wave) => {
    const table = Float32Array.from({ length: config.max_position_embeddings * pairs }, (_, index) =>
      wave(angleAt(index)),
    );
    return graph.weights(FLOAT, [config.max_position_embeddings, pairs], table);
  });
}

/** A Llama decoder with a key-value cache, for one unpadded sequence. It gives the last position's logits only. */
export function writeOnnx(checkpoint: Checkpoint, path: string): void {
  const { config, headSize } = checkpoint;
  const graph = new OnnxGraph(path);

  function floats(name: string): string {
    const { shape, values } = checkpoint.read(name);
    return graph.weights(FLOAT, shape, values);
  }

  function normalize(input: string, name: string): string {
    const options = { integers: { axis: -1 }, floats: { epsilon: config.rms_norm_eps } };
    return graph.node('SimplifiedLayerNormalization', [input, floats(name)], options);
  }

  function linear(input: string, name: string, outputName?: string): string {
    const { shape, values } = checkpoint.read(name);
    const [rows, columns] = shape as [number, number];
    const { levels, scales } = quantize(values);
    const unsigned = new Uint8Array(levels.length);
    for (let index = 0; index < levels.length; index++) unsigned[index] = levels[index]! + ZERO_POINT;
    const weights = [
      graph.weights(UINT8, [rows, columns / BLOCK_SIZE, BLOCK_SIZE], unsigned),
      graph.weights(FLOAT, [rows, columns / BLOCK_SIZE], scales),
    ];
    const integers = { K: columns, N: rows, bits: 8, block_size: BLOCK_SIZE, accuracy_level: INT8_ACCURACY };
    return graph.node('MatMulNBits', [input, ...weights], { domain: MICROSOFT, integers, name: outputName });
  }

  const tokens = graph.input('input_ids', INT64, [1, 'sequence_length']);
  const mask = graph.input('attention_mask', INT64, [1, 'total_sequence_length']);
  const totalLength = graph.node('ReduceSum', [mask, graph.integers(SEQUENCE_AXIS)], { integers: { keepdims: 0 } });
  const lastPosition = graph.node('Sub', [totalLength, graph.integers(1)]);
  const lengths = [lastPosition, totalLength].map((length) =>
    graph.node('Cast', [length], { integers: { to: INT32 } }),
  );
  const rotary = rotaryTables(graph, checkpoint);

  function attend(input: string, layer: number): string {
    const cacheShape = (length: string): (number | string)[] => [1, config.num_key_value_heads, length, headSize];
    const parts = ['key', 'value'];
    const past = parts.map((part) =>
      graph.input(`past_key_values.${layer}.${part}`, FLOAT, cacheShape('past_sequence_length')),
    );
    const present = parts.map((part) => graph.output(`present.${layer}.${part}`, cacheShape('total_sequence_length')));
    const projections = ['q', 'k', 'v'].map((part) => linear(input, `layers.${layer}.self_attn.${part}_proj`));
    const attended = graph.node('GroupQueryAttention', [...projections, ...past, ...lengths, ...rotary], {
      domain: MICROSOFT,
      integers: { num_heads: config.num_attention_heads, kv_num_heads: config.num_key_value_heads, do_rotary: 1 },
      moreOutputs: present,
    });
    return linear(attended, `layers.${layer}.self_attn.o_proj`);
  }

  function feedForward(input: string, layer: number): string {
    const gate = linear(input, `layers.${layer}.mlp.gate_proj`);
    const activated = graph.node('Mul', [gate, graph.node('Sigmoid', [gate])]);
    const gated = graph.node('Mul', [activated, linear(input, `layers.${layer}.mlp.up_proj`)]);
    return linear(gated, `layers.${layer}.mlp.down_proj`);
  }

  let hidden = graph.node('Gather', [floats('embed_tokens'), tokens]);
  for (let layer = 0; layer < config.num_hidden_layers; layer++) {
    hidden = graph.node('Add', [hidden, attend(normalize(hidden, `layers.${layer}.input_layernorm`), layer)]);
    hidden = graph.node('Add', [
      hidden,
      feedForward(normalize(hidden, `layers.${layer}.post_attention_layernorm`), layer),
    ]);
  }
  const bounds = [-1, config.max_position_embeddings, SEQUENCE_AXIS].map((value) => graph.integers(value));
  const last = normalize(graph.node('Slice', [hidden, ...bounds]), 'norm');
  linear(last, 'embed_tokens', graph.output('logits', [1, 1, checkpoint.shapeOf('embed_tokens')[0]!]));
  graph.save();
}
