// What Gemini models take. A server that disagrees is believed: see core/refusals.ts.
import type { ModelRequest } from '@daa/spec';
import type { Feature } from '../core/features.ts';

const BEFORE_THINKING = /gemini-(1|2\.0)|gemma/;
const BEFORE_SIGNATURES = /gemini-[12]|gemma/;

export function outputLimitOf(modelId: string): number {
  return BEFORE_THINKING.test(modelId) ? 8192 : 65_536;
}

/** From Gemini 3 on, calls are signed, and thinking is set by level and not by budget. */
export function isGemini3OrLater(modelId: string): boolean {
  return !BEFORE_SIGNATURES.test(modelId);
}

export function lackedFeatures(modelId: string, { tools }: ModelRequest): Feature[] {
  if (isGemini3OrLater(modelId)) return ['logprobs'];
  const lacked: Feature[] = BEFORE_THINKING.test(modelId) ? ['reasoningEffort'] : [];
  return tools?.length ? [...lacked, 'responseFormat'] : lacked;
}
