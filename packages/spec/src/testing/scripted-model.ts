import { costOf, estimatePromptTokens, estimateTextTokens, usageOf } from '../cost.ts';
import { ModelError } from '../errors.ts';
import {
  emitAnswer,
  type Answer,
  type CallOptions,
  type Capabilities,
  type Model,
  type ModelRequest,
} from '../model.ts';

export type ScriptedReply = string | Partial<Answer>;
export type Script =
  ScriptedReply | ((request: ModelRequest, options: CallOptions) => ScriptedReply | Promise<ScriptedReply>);

export interface ScriptedModel extends Model {
  /** Every request so far. */
  readonly requests: ModelRequest[];
}

/** A model for tests and examples, which answers as its script says. */
export function scriptedModel(
  name: string,
  script: Script,
  settings: Partial<Pick<Model, 'price'>> & { capabilities?: Partial<Capabilities> } = {},
): ScriptedModel {
  const { price } = { price: { input: 1, output: 1 }, ...settings };
  const requests: ModelRequest[] = [];
  return {
    name,
    provider: 'scripted',
    modelId: name,
    price,
    capabilities: { tools: true, images: true, structuredOutput: true, ...settings.capabilities },
    requests,
    async generate(request, options = {}) {
      if (options.signal?.aborted) throw new ModelError('the call was aborted', { model: name, fault: 'aborted' });
      requests.push(request);
      const scripted = typeof script === 'function' ? await script(request, options) : script;
      const reply = typeof scripted === 'string' ? { text: scripted } : scripted;
      const { text = '', toolCalls = [] } = reply;
      const usage = reply.usage ?? usageOf({ input: estimatePromptTokens(request), output: estimateTextTokens(text) });
      const finishReason = toolCalls.length > 0 ? 'tool-calls' : 'stop';
      const answer: Answer = { text, toolCalls, finishReason, usage, costUsd: price && costOf(price, usage), ...reply };
      if (options.onDelta) emitAnswer(answer, options.onDelta);
      return answer;
    },
  };
}
