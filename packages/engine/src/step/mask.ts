import type { Model } from '@daa/spec';
import type { Prompt } from '../cost/prompt.ts';
import { outputLimit } from '../cost/wallet.ts';

/** The room that an answer needs when the request sets no output limit. */
const UNSTATED_OUTPUT_TOKENS = 256;
/** The length of a prompt is an estimate. Where no other model would do, the vendor decides the near cases. */
const LAST_RESORT_SLACK = 2;

/** Why a model cannot take a request, whatever the budget. */
export function inability(model: Model, prompt: Prompt, sample: number, lastResort: boolean): string | undefined {
  const { tools, images, structuredOutput, contextTokens } = model.capabilities;
  const { request } = prompt;
  if (!tools && request.tools?.length) return 'no-tools';
  if (!images && prompt.hasImages) return 'no-images';
  if (!structuredOutput && request.responseFormat) return 'no-structured-output';
  if (contextTokens !== undefined) {
    const needed = prompt.tokens + (outputLimit(model, prompt) ?? UNSTATED_OUTPUT_TOKENS);
    if (needed > contextTokens * (lastResort ? LAST_RESORT_SLACK : 1)) return 'context-window';
  }
  return model.declines?.(request, sample);
}
