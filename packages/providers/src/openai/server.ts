import { usageOf, type ModelRequest, type Usage } from '@daa/spec';
import type OpenAI from 'openai';
import type { Feature } from '../core/features.ts';
import type { VendorSettings } from '../core/settings.ts';
import type { Transport } from '../core/transport.ts';

export interface OpenAiSettings extends VendorSettings<OpenAI> {
  /** By default Chat Completions is used, unless the model or the request needs Responses. */
  api?: 'chat' | 'responses';
  /** Set to false to never ask for log-probabilities. */
  logprobs?: boolean;
}

/** What the adapters for Chat Completions and Responses share. */
export interface Server {
  transport: Transport;
  modelId: string;
  endpoint: string;
  lacks: (request: ModelRequest) => Feature[];
}

type Counts = Record<'prompt' | 'cached' | 'cacheWrite' | 'completion' | 'reasoning' | 'total', unknown>;

function count(value: unknown): number {
  return typeof value === 'number' && value > 0 && Number.isFinite(value) ? value : 0;
}

/** OpenAI counts reasoning within the completion. Other servers count it apart, which the total or its size shows. */
export function disjointUsage(counts: Counts): Usage {
  const prompt = count(counts.prompt);
  const cachedInput = count(counts.cached);
  const cacheWrite = count(counts.cacheWrite);
  const completion = count(counts.completion);
  const beyondTotal = prompt > 0 ? count(count(counts.total) - prompt - completion) : 0;
  const reasoning = Math.max(count(counts.reasoning), beyondTotal);
  const isApart = beyondTotal > 0 || reasoning > completion;
  const output = isApart ? completion : completion - reasoning;
  return usageOf({ input: count(prompt - cachedInput - cacheWrite), cachedInput, cacheWrite, output, reasoning });
}
