// What OpenAI's models take. A server that disagrees is believed: see core/refusals.ts.
import type { Capabilities, ModelRequest } from '@daa/spec';
import type { Feature } from '../core/features.ts';

const REASONING = /^(o\d|gpt-[5-9])(?!-chat)/;
const GIVES_LOGPROBS = /^(ft:)?gpt-(3\.5|4)(?!.*(search|audio))/;
const RESPONSES_ONLY = /codex|-pro\b|deep-research/;
const TOOLS_NEED_RESPONSES = /^gpt-(5\.[4-9]|[6-9])/;
const TEXT_ONLY =
  /gpt-3\.5|gpt-4(-32k|-0\d{3}|$)|o[13]-mini|gpt-oss|deepseek-(chat|reasoner|r1|v3)|codestral|smollm|llama-?[23](?!.*vision)|qwen-?(2|2\.5|3)[:-](?!.*(vl|omni))/i;

const OUTPUT_LIMITS: [RegExp, number][] = [
  [/^gpt-(3\.5|4-turbo|4o-2024-05-13)/, 4096],
  [/^gpt-4o|-chat-latest/, 16_384],
  [/^gpt-4\.1/, 32_768],
  [/^o[134](?!-mini-2024)/, 100_000],
  [/^gpt-5/, 128_000],
];

export function readsImages(modelId: string): boolean {
  return !TEXT_ONLY.test(modelId);
}

export function capabilitiesOf(modelId: string): Partial<Capabilities> {
  return { images: readsImages(modelId), maxOutputTokens: OUTPUT_LIMITS.find(([ids]) => ids.test(modelId))?.[1] };
}

export function isReasoningModel(modelId: string): boolean {
  return REASONING.test(modelId);
}

export function lackedFeatures(modelId: string, { reasoningEffort }: ModelRequest): Feature[] {
  if (!isReasoningModel(modelId))
    return GIVES_LOGPROBS.test(modelId) ? ['legacyMaxTokens', 'reasoningEffort'] : ['legacyMaxTokens', 'logprobs'];
  const always: Feature[] = ['legacyMaxTokens', 'stop'];
  return reasoningEffort === 'none' ? always : [...always, 'temperature', 'topP', 'logprobs'];
}

/** Chat Completions is the default, since proxies speak it too. */
export function needsResponses(
  modelId: string,
  { tools, reasoningEffort, vendorFields, messages, source }: ModelRequest,
): boolean {
  if (RESPONSES_ONLY.test(modelId) || (source?.api === 'openai-responses' && source.requires)) return true;
  if (tools?.length && reasoningEffort !== 'none' && TOOLS_NEED_RESPONSES.test(modelId)) return true;
  if (Object.keys(vendorFields?.['openai-responses'] ?? {}).length > 0) return true;
  return messages.some((message) => message.role === 'assistant' && message.native?.api === 'openai-responses');
}
