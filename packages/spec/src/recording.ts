import type { Message, Tool } from './conversation.ts';
import { completionTokens, promptTokens, usageOf, type Usage } from './cost.ts';
import type { Answer, FinishReason, ModelRequest, ToolCall } from './model.ts';

export interface RecordedSample {
  text?: string;
  toolCalls?: Pick<ToolCall, 'name' | 'arguments'>[];
  /** Left out for an answer that ended normally. */
  finishReason?: FinishReason;
  /** For an answer that was cut off: the limit on output tokens that was asked for. */
  cutOffAt?: number;
  correct?: boolean;
  /** Set when the grade came from a judge model or from outside, so that the rules do not replace it. */
  judged?: boolean;
  /** What the user's verifier said of it. */
  passedCheck?: boolean;
  /** The scores that a log gave it, by name. */
  scores?: Record<string, number | string | boolean>;
  /** For a verifier that called a model: what that cost, and a digest of what it asked. */
  checkCostUsd?: number;
  checkDigest?: string;
  /** The whole prompt. The next three are parts of it, which a vendor prices apart. */
  inputTokens: number;
  cachedInputTokens?: number;
  cacheWriteTokens?: number;
  longCacheWriteTokens?: number;
  outputTokens: number;
  costUsd: number;
  latencyMs?: number;
  logprobs?: number[];
}

export interface RecordedAnswer extends RecordedSample {
  /** The vendor's id of the model that answered. */
  modelId?: string;
  /** Further independent answers of the same model. */
  samples?: RecordedSample[];
}

/** A line of a task file. */
export interface Question extends ModelRequest {
  id: string;
  messages: Message[];
  tools?: Tool[];
  /** Rows with the same value are steps of one conversation, in the file's order. */
  conversation?: string;
  /** When it was asked, in ISO 8601. */
  time?: string;
  expected?: unknown;
  tags?: string[];
}

/** A line of a recording. */
export interface RecordedQuestion extends Question {
  /** Keyed by model name, with no prototype, so that any name is safe. */
  answers: Record<string, RecordedAnswer>;
  /** Set when `correct` means agreement with the premium model, not a label. */
  gradedBy?: 'premium-agreement';
}

// Journals know a question by a digest of its request, so a new setting goes at the end.
const SETTINGS = [
  'toolChoice',
  'responseFormat',
  'parallelToolCalls',
  'maxOutputTokens',
  'temperature',
  'topP',
  'stop',
  'reasoningEffort',
  'vendorFields',
] as const satisfies (keyof ModelRequest)[];

/** The part of a question that models and policies may see. */
export function requestOf(question: Question): ModelRequest {
  const { messages, tools } = question;
  const settings = SETTINGS.filter((name) => question[name] !== undefined).map(
    (name) => [name, question[name]] as const,
  );
  return { messages, ...(tools?.length ? { tools } : {}), ...Object.fromEntries(settings) };
}

/** A model's nth recorded answer to a question, counted from 0. */
export function sampleOf(question: RecordedQuestion, model: string, sample = 0): RecordedSample | undefined {
  const answer = Object.hasOwn(question.answers, model) ? question.answers[model] : undefined;
  return sample === 0 ? answer : answer?.samples?.[sample - 1];
}

export function recordedUsage(sample: RecordedSample): Usage {
  const { cachedInputTokens: cachedInput, cacheWriteTokens: cacheWrite, longCacheWriteTokens: longCacheWrite } = sample;
  const usage = usageOf({ cachedInput, cacheWrite, longCacheWrite, output: sample.outputTokens });
  return { ...usage, input: Math.max(0, sample.inputTokens - promptTokens(usage)) };
}

/** A recorded answer as a model would have given it, without its label. */
export function answerOf(sample: RecordedSample): Answer {
  const toolCalls = (sample.toolCalls ?? []).map(({ name, arguments: input }, index) => ({
    id: `call_${index}`,
    name,
    arguments: input,
  }));
  return {
    text: sample.text ?? '',
    toolCalls,
    finishReason: sample.finishReason ?? (toolCalls.length > 0 ? 'tool-calls' : 'stop'),
    usage: recordedUsage(sample),
    costUsd: sample.costUsd,
    latencyMs: sample.latencyMs,
    logprobs: sample.logprobs,
  };
}

export function recordedSampleOf(answer: Answer & { costUsd: number }): RecordedSample {
  const { cachedInput, cacheWrite, longCacheWrite } = answer.usage;
  const endedNormally = answer.finishReason === 'stop' || answer.finishReason === 'tool-calls';
  return {
    text: answer.text,
    ...(answer.toolCalls.length > 0 && { toolCalls: answer.toolCalls.map(({ id, ...call }) => call) }),
    ...(!endedNormally && { finishReason: answer.finishReason }),
    inputTokens: promptTokens(answer.usage),
    ...(cachedInput > 0 && { cachedInputTokens: cachedInput }),
    ...(cacheWrite > 0 && { cacheWriteTokens: cacheWrite }),
    ...(longCacheWrite > 0 && { longCacheWriteTokens: longCacheWrite }),
    outputTokens: completionTokens(answer.usage),
    costUsd: answer.costUsd,
    ...(answer.latencyMs !== undefined && { latencyMs: Math.round(answer.latencyMs) }),
    ...(answer.logprobs && { logprobs: answer.logprobs }),
  };
}
