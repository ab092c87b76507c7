import type { Message, Tool } from './conversation.ts';
import { completionTokens, promptTokens, usageOf } from './cost.ts';
import type { Answer, FinishReason, ModelRequest, ToolCall } from './model.ts';

export interface RecordedSample {
  text?: string;
  toolCalls?: Pick<ToolCall, 'name' | 'arguments'>[];
  /** Left out for an answer that ended normally. */
  finishReason?: FinishReason;
  correct?: boolean;
  /** Set when a judge model gave the grade. */
  judged?: boolean;
  /** What the user's verifier said of it. */
  passedCheck?: boolean;
  inputTokens: number;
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
export interface Question extends Pick<ModelRequest, 'toolChoice' | 'responseFormat'> {
  id: string;
  messages: Message[];
  tools?: Tool[];
  /** Rows with the same value are steps of one conversation, in the file's order. */
  conversation?: string;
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

/** The part of a question that models and policies may see. */
export function requestOf({ messages, tools, toolChoice, responseFormat }: Question): ModelRequest {
  return {
    messages,
    ...(tools?.length ? { tools } : {}),
    ...(toolChoice && { toolChoice }),
    ...(responseFormat && { responseFormat }),
  };
}

/** A model's nth recorded answer to a question, counted from 0. */
export function sampleOf(question: RecordedQuestion, model: string, sample = 0): RecordedSample | undefined {
  const answer = Object.hasOwn(question.answers, model) ? question.answers[model] : undefined;
  return sample === 0 ? answer : answer?.samples?.[sample - 1];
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
    usage: usageOf({ input: sample.inputTokens, output: sample.outputTokens }),
    costUsd: sample.costUsd,
    latencyMs: sample.latencyMs,
    logprobs: sample.logprobs,
  };
}

export function recordedSampleOf(answer: Answer & { costUsd: number }): RecordedSample {
  const endedNormally = answer.finishReason === 'stop' || answer.finishReason === 'tool-calls';
  return {
    text: answer.text,
    ...(answer.toolCalls.length > 0 && { toolCalls: answer.toolCalls.map(({ id, ...call }) => call) }),
    ...(!endedNormally && { finishReason: answer.finishReason }),
    inputTokens: promptTokens(answer.usage),
    outputTokens: completionTokens(answer.usage),
    costUsd: answer.costUsd,
    ...(answer.latencyMs !== undefined && { latencyMs: Math.round(answer.latencyMs) }),
    ...(answer.logprobs && { logprobs: answer.logprobs }),
  };
}
