import { countImages, nativePartsOf, textOf, type CacheControl } from './conversation.ts';
import { estimateNativeTokens } from './extras.ts';
import type { ModelRequest } from './model.ts';

/** Disjoint token counts: each token is in exactly one of them. */
export interface Usage {
  input: number;
  cachedInput: number;
  cacheWrite: number;
  /** Tokens written to a one-hour cache, which Anthropic prices apart. */
  longCacheWrite: number;
  output: number;
  reasoning: number;
  /** What is billed beyond these tokens at the model's rates: a vendor's own tools, audio or another tier of service. */
  surchargeUsd?: number;
}

/** USD per million tokens. A missing cache rate is the input rate; reasoning is billed as output. */
export interface Rates {
  input: number;
  output: number;
  cachedInput?: number;
  cacheWrite?: number;
  longCacheWrite?: number;
}

export interface Price extends Rates {
  /** Rates for the whole call once its prompt is longer than `aboveTokens`, in rising order. */
  tiers?: readonly (Rates & { aboveTokens: number })[];
}

const CHARACTERS_PER_TOKEN = 4;
const TOKENS_PER_MESSAGE = 4;
const TOKENS_PER_IMAGE = 1600;

export function usageOf(counts: Partial<Usage> = {}): Usage {
  return {
    input: counts.input ?? 0,
    cachedInput: counts.cachedInput ?? 0,
    cacheWrite: counts.cacheWrite ?? 0,
    longCacheWrite: counts.longCacheWrite ?? 0,
    output: counts.output ?? 0,
    reasoning: counts.reasoning ?? 0,
  };
}

export function promptTokens(usage: Usage): number {
  return usage.input + usage.cachedInput + usage.cacheWrite + usage.longCacheWrite;
}

export function completionTokens(usage: Usage): number {
  return usage.output + usage.reasoning;
}

export function costOf(price: Price, usage: Usage): number {
  const rates = price.tiers?.findLast((tier) => promptTokens(usage) > tier.aboveTokens) ?? price;
  const cacheWrite = rates.cacheWrite ?? rates.input;
  const microUsd =
    usage.input * rates.input +
    usage.cachedInput * (rates.cachedInput ?? rates.input) +
    usage.cacheWrite * cacheWrite +
    usage.longCacheWrite * (rates.longCacheWrite ?? cacheWrite) +
    completionTokens(usage) * rates.output;
  return microUsd / 1e6 + (usage.surchargeUsd ?? 0);
}

/** Every cache mark in a request. */
export function cacheMarksOf({ messages, tools, vendorFields }: ModelRequest): CacheControl[] {
  const marks: CacheControl[] = [];
  const collect = ({ cache_control: mark }: { cache_control?: CacheControl }): void => {
    if (mark) marks.push(mark);
  };
  collect(vendorFields?.anthropic ?? {});
  (vendorFields?.anthropic?.tools as object[] | undefined)?.forEach(collect);
  tools?.forEach(collect);
  for (const message of messages) {
    if (Array.isArray(message.content)) message.content.forEach(collect);
    if (message.role === 'assistant') message.tool_calls?.forEach(collect);
    if (message.role === 'tool') collect(message);
  }
  return marks;
}

/** A rough count that needs no vendor's tokenizer. Counting bytes keeps it fair to scripts other than Latin. */
export function estimateTextTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / CHARACTERS_PER_TOKEN);
}

export function estimatePromptTokens({ messages, tools, responseFormat }: ModelRequest): number {
  let tokens = countImages(messages) * TOKENS_PER_IMAGE;
  for (const message of messages) {
    tokens += TOKENS_PER_MESSAGE + estimateTextTokens(textOf(message));
    if (message.role === 'assistant' && message.tool_calls)
      tokens += estimateTextTokens(JSON.stringify(message.tool_calls));
  }
  for (const part of nativePartsOf(messages)) tokens += estimateNativeTokens(part);
  if (tools?.length) tokens += estimateTextTokens(JSON.stringify(tools));
  if (responseFormat?.schema) tokens += estimateTextTokens(JSON.stringify(responseFormat.schema));
  return tokens;
}
