import { hash } from 'node:crypto';
import {
  answerOf,
  emitAnswer,
  ModelError,
  sampleOf,
  type Answer,
  type CallOptions,
  type Model,
  type ModelRequest,
  type Price,
  type RecordedQuestion,
  type RecordedSample,
} from '@daa/spec';

type FindQuestion = (request: ModelRequest) => RecordedQuestion | undefined;

const NOT_RECORDED = 'no answer to this request was recorded';

/** One model for each name in a recording. Each gives the answers that it gave then, at the cost that they had. */
export function replayModels(questions: readonly RecordedQuestion[]): Model[] {
  const names = new Set(questions.flatMap(({ answers }) => Object.keys(answers)));
  const find = indexQuestions(questions);
  return [...names].map((name) => {
    const recorded = (request: ModelRequest, sample: number): RecordedSample | undefined => {
      const question = find(request);
      return question && sampleOf(question, name, sample);
    };
    const replay = (request: ModelRequest, { signal, onDelta, sample = 0 }: CallOptions): Answer => {
      if (signal?.aborted) throw new ModelError('the call was aborted', { model: name, fault: 'aborted' });
      const found = recorded(request, sample);
      if (!found) throw new ModelError(NOT_RECORDED, { model: name, fault: 'bad-request' });
      const answer = answerOf(found);
      if (onDelta) emitAnswer(answer, onDelta);
      return answer;
    };
    return {
      name,
      provider: 'replay',
      modelId: name,
      price: impliedPrice(questions.flatMap((question) => sampleOf(question, name) ?? [])),
      capabilities: { tools: true, images: true, structuredOutput: true },
      declines: (request, sample) => (recorded(request, sample) ? undefined : NOT_RECORDED),
      generate: (request, options = {}) => new Promise((resolve) => resolve(replay(request, options))),
    };
  });
}

function indexQuestions(questions: readonly RecordedQuestion[]): FindQuestion {
  const byIdentity = new Map<unknown, RecordedQuestion>(questions.map((question) => [question.messages, question]));
  let byContent: Map<string, RecordedQuestion> | undefined;
  return (request) => {
    const same = byIdentity.get(request.messages);
    if (same) return same;
    byContent ??= new Map(questions.toReversed().map((question) => [contentKey(question), question]));
    return byContent.get(contentKey(request));
  };
}

function contentKey({ messages, tools = [] }: ModelRequest): string {
  return hash('sha256', JSON.stringify([messages, tools], sortKeys));
}

function sortKeys(_key: string, value: unknown): unknown {
  if (value === null || typeof value !== 'object' || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([first], [second]) => (first < second ? -1 : 1)));
}

/** The rates that best explain the recorded costs, by least squares, so that expected costs can be worked out. */
function impliedPrice(samples: readonly RecordedSample[]): Price {
  const total = (term: (sample: RecordedSample) => number): number =>
    samples.reduce((sum, sample) => sum + term(sample), 0);
  const inputSquares = total(({ inputTokens }) => inputTokens ** 2);
  const outputSquares = total(({ outputTokens }) => outputTokens ** 2);
  const products = total(({ inputTokens, outputTokens }) => inputTokens * outputTokens);
  const inputCost = total(({ inputTokens, costUsd }) => inputTokens * costUsd * 1e6);
  const outputCost = total(({ outputTokens, costUsd }) => outputTokens * costUsd * 1e6);
  const determinant = inputSquares * outputSquares - products ** 2;
  const input = (inputCost * outputSquares - outputCost * products) / determinant;
  const output = (outputCost * inputSquares - inputCost * products) / determinant;
  if (determinant > 1e-9 * products ** 2 && input >= 0 && output >= 0) return { input, output };

  // The counts do not tell the two rates apart, so one rate stands for both.
  const tokens = total(({ inputTokens, outputTokens }) => inputTokens + outputTokens);
  const rate = total(({ costUsd }) => costUsd * 1e6) / Math.max(1, tokens);
  return { input: rate, output: rate };
}
