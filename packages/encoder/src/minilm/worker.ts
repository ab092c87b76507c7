import { availableParallelism } from 'node:os';
import { INSTALL_TRANSFORMERS, loadingModel, serveCalls } from '@daa/io/worker';
import { importOptional, InputError } from '@daa/spec';
import type { DataType, Tensor } from '@huggingface/transformers';
import { normalize } from '../vectors.ts';

export interface EmbedderSetup {
  model: string;
  dtype: string;
}

/** The longest input that all-MiniLM-L6-v2 is meant for. */
const MAX_TOKENS = 256;
/** A model this small gains little from more. Idle threads spin, so with every core taken they starve the host. */
const THREADS = Math.min(4, Math.ceil(availableParallelism() / 2));

function headAndTail(tokens: number[]): number[] {
  return tokens.length <= MAX_TOKENS ? tokens : [...tokens.slice(0, MAX_TOKENS / 2), ...tokens.slice(-MAX_TOKENS / 2)];
}

serveCalls(async ({ model, dtype }: EmbedderSetup) => {
  const transformers = await importOptional(() => import('@huggingface/transformers'), INSTALL_TRANSFORMERS);
  // Its error log would hold the input's tokens.
  transformers.env.logLevel = transformers.LogLevel.NONE;
  const [network, tokenizer] = await loadingModel(
    model,
    async () =>
      [
        await transformers.AutoModel.from_pretrained(model, {
          dtype: dtype as DataType,
          session_options: { intraOpNumThreads: THREADS },
        }),
        await transformers.AutoTokenizer.from_pretrained(model),
      ] as const,
  );

  // One text a run: a quantised model scales a batch as a whole, so a text's vector would depend on its neighbours.
  return async (text: string): Promise<Float32Array> => {
    const tokens = headAndTail(tokenizer.encode(text));
    const ids = new transformers.Tensor('int64', BigInt64Array.from(tokens, BigInt), [1, tokens.length]);
    const output = (await network({ input_ids: ids, attention_mask: transformers.ones_like(ids) })) as {
      last_hidden_state?: Tensor;
    };
    if (!output.last_hidden_state) throw new InputError(`${model}: is not an embedding model`);
    const states = output.last_hidden_state.data as Float32Array;
    const sum = new Float32Array(states.length / tokens.length);
    for (let start = 0; start < states.length; start += sum.length) {
      for (let index = 0; index < sum.length; index++) sum[index]! += states[start + index]!;
    }
    return normalize(sum);
  };
});
