import { INSTALL_TRANSFORMERS, loadingModel, serveCalls } from '@daa/io/worker';
import { importOptional, type ModelFault, type ModelRequest } from '@daa/spec';
import type { DataType, PreTrainedTokenizer, Tensor } from '@huggingface/transformers';
import { StopFilter } from '../core/stop-filter.ts';
import { supportsTools, templateMessages } from './template.ts';

export interface LocalSetup {
  model: string;
  dtype: string | undefined;
}

export interface Generation extends Pick<ModelRequest, 'messages' | 'tools' | 'stop'> {
  maxOutputTokens: number;
  temperature: number;
}

export type Generated =
  { text: string; inputTokens: number; outputTokens: number; cutOff: boolean } | { fault: ModelFault; message: string };

const ZERO_WIDTH_SPACE = '\u200b';

/** Breaks up control tokens, so that a message's text cannot close its turn and speak as another role. */
function inert(text: string, tokenizer: PreTrainedTokenizer): string {
  return tokenizer.all_special_tokens.reduce(
    (safe: string, token: string) => safe.replaceAll(token, () => token[0] + ZERO_WIDTH_SPACE + token.slice(1)),
    text,
  );
}

serveCalls(async ({ model, dtype }: LocalSetup) => {
  const transformers = await importOptional(() => import('@huggingface/transformers'), INSTALL_TRANSFORMERS);
  // Its error log would hold the prompt's tokens.
  transformers.env.logLevel = transformers.LogLevel.NONE;
  const [network, tokenizer] = await loadingModel(
    model,
    async () =>
      [
        await transformers.AutoModelForCausalLM.from_pretrained(model, { dtype: dtype as DataType | undefined }),
        await transformers.AutoTokenizer.from_pretrained(model),
      ] as const,
  );
  const hasTools = supportsTools(JSON.stringify(tokenizer.chat_template ?? ''));
  const contextTokens = network.config.max_position_embeddings ?? Infinity;
  const endTokens = [network.generation_config?.eos_token_id ?? tokenizer.eos_token_id].flat();

  return async (
    request: Generation,
    call: { signal: AbortSignal; report: (text: string) => void },
  ): Promise<Generated> => {
    if (request.tools && !hasTools)
      return { fault: 'bad-request', message: 'its chat template has no tool calls in <tool_call> tags' };
    const messages = templateMessages(request.messages, hasTools).map((message) => ({
      ...message,
      content: inert(message.content, tokenizer),
    }));
    const prompt = tokenizer.apply_chat_template(messages, {
      tools: request.tools && [...request.tools],
      add_generation_prompt: true,
      return_dict: true,
    });
    const inputTokens = prompt.input_ids.size;
    if (inputTokens >= contextTokens)
      return {
        fault: 'context-overflow',
        message: `the prompt has ${inputTokens} tokens, and the context holds ${contextTokens}`,
      };

    const brake = new transformers.InterruptableStoppingCriteria();
    call.signal.addEventListener('abort', () => brake.interrupt());
    if (call.signal.aborted) brake.interrupt();
    const filter = new StopFilter(request.stop ?? []);
    let text = '';
    const write = (piece: string): void => {
      if (piece !== '') call.report(piece);
      text += piece;
      if (filter.hasStopped) brake.interrupt();
    };
    const streamer = new transformers.TextStreamer(tokenizer, {
      skip_prompt: true,
      callback_function: (piece) => write(filter.push(piece)),
    });
    const sequence = (await network.generate({
      ...prompt,
      max_new_tokens: Math.min(request.maxOutputTokens, contextTokens - inputTokens),
      do_sample: request.temperature > 0,
      temperature: request.temperature || 1,
      stopping_criteria: brake,
      streamer,
    })) as Tensor;
    write(filter.flush());
    const endedTurn = endTokens.includes(Number((sequence.data as BigInt64Array).at(-1)));
    return {
      text,
      inputTokens,
      outputTokens: sequence.size - inputTokens,
      cutOff: !endedTurn && !brake.interrupted,
    };
  };
});
