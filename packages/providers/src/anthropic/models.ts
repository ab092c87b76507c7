// What Claude models take. A server that disagrees is believed: see core/refusals.ts.
import type { ModelRequest } from '@daa/spec';
import type { Feature } from '../core/features.ts';

const TAKES_SAMPLING = /claude-(3|[a-z]+-4(?!-[78]))/;
const NO_EFFORT = /claude-(3|haiku-4|sonnet-4(?!-6)|opus-4(?!-[5-8]))/;
const NO_JSON_SCHEMA = /claude-(3|[a-z]+-4-(0|20))/;
const NO_FORCED_TOOL = /claude-(opus|sonnet|fable|mythos)-5-\d\b/;

const OUTPUT_LIMITS: [RegExp, number][] = [
  [/claude-3-5/, 8192],
  [/claude-3-(haiku|sonnet|opus)/, 4096],
  [/claude-opus-4-(0|1|20)/, 32_000],
  [/claude-(3-7|[a-z]+-4-(0|5|20))/, 64_000],
  [/claude-/, 128_000],
];

export function outputLimitOf(modelId: string): number | undefined {
  return OUTPUT_LIMITS.find(([ids]) => ids.test(modelId))?.[1];
}

export function lackedFeatures(modelId: string, { temperature, stop }: ModelRequest): Feature[] {
  const lacked: Feature[] = [];
  if (!TAKES_SAMPLING.test(modelId)) lacked.push('temperature', 'topP');
  // The models that take either take only one of the two.
  else if (temperature !== undefined) lacked.push('topP');
  if (NO_EFFORT.test(modelId)) lacked.push('reasoningEffort');
  if (NO_JSON_SCHEMA.test(modelId)) lacked.push('responseFormat');
  if (NO_FORCED_TOOL.test(modelId)) lacked.push('forcedTool');
  // A blank stop sequence, such as a line break, is rejected.
  if (stop?.some((sequence) => sequence.trim() === '')) lacked.push('stop');
  return lacked;
}
