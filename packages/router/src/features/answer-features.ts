import { argumentsText, type Answer, type Reading, type ToolCall } from '@daa/spec';
import { excerpt, numbersIn, shareFound, wordsIn, type TaskText } from './text.ts';

const HEDGES =
  /\b(?:wait|actually|however|but|assum\w+|approximat\w+|round\w*|probably|likely|maybe|perhaps|seems?|unclear|guess|mistake|recheck|try)\b/g;
const SURRENDERS = /\b(?:cannot|can't|unable|impossible|sorry|error|invalid|not (?:possible|enough|provided))\b/g;
const NUMERIC = /^[-+]?\$?\d[\d,]*(\.\d+)?$/;
const CLAUSE_BREAKS = /[,;.?\n]\s|\b(?:and|also|then)\b/g;
const MAX_ARGUMENT_VALUES = 200;

const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** What an answer shows of its own quality, whatever the task. */
export interface AnswerFeatures {
  features: number[];
  logLength: number;
  /** Of the final answer alone. Long answers seldom agree by chance. */
  logValueLength: number;
  /** 1 when tools were on offer and none was called. */
  declined: number;
}

export function answerFeatures(answer: Answer, reading: Reading, task: TaskText): AnswerFeatures {
  const whole = [answer.text, ...answer.toolCalls.map(argumentsText)].join('\n');
  const reply = excerpt(whole).toLowerCase();
  const words = wordsIn(reply);
  const numbers = new Set(numbersIn(reply));
  const unusedNumbers = 1 - shareFound(task.numbers, numbers);
  const value = reading.kind === 'final' ? excerpt(reading.value).toLowerCase().trim() : '';
  const logLength = Math.log1p(whole.length);
  const logValueLength = Math.log1p(value.length);
  const declined = Number(task.toolFit.size > 0 && answer.toolCalls.length === 0);
  const features = [
    logLength,
    logValueLength,
    Number(reading.kind === 'prose'),
    Math.log1p(count(reply, HEDGES)),
    Math.log1p(count(reply, SURRENDERS)),
    Number(reply.includes('?')),
    new Set(words).size / Math.max(words.length, 1),
    Math.log1p(numbers.size),
    unusedNumbers,
    Number(unusedNumbers > 0),
    shareFound(task.words, new Set(words)),
    ...finalAnswerFeatures(value, reply, task),
    ...offerFeatures(task).map((feature) => declined * feature),
    ...callFeatures(answer.toolCalls, unusedNumbers, task),
    ...confidenceFeatures(answer.logprobs ?? []),
  ];
  return { features, logLength, logValueLength, declined };
}

function finalAnswerFeatures(value: string, reply: string, task: TaskText): number[] {
  const numeric = NUMERIC.exec(value);
  const words = new Set(wordsIn(value));
  const features = [
    Math.log1p(count(value, /\s+/g)),
    Math.log1p(count(value, /\n/g)),
    Number(numeric !== null),
    Number(/[1-9]/.test(numeric?.[1] ?? '')),
    Number(numeric !== null && (value.startsWith('-') || Number(value) === 0)),
    Number(/^[[({]/.test(value)),
    Number(reply.indexOf(value) !== reply.lastIndexOf(value)),
    Number(task.text.includes(value)),
    shareFound(words, task.words),
    Number(count(value, SURRENDERS) > 0),
  ];
  return value === '' ? features.fill(0) : features;
}

function offerFeatures({ toolFit, bestToolFit, numbers, text }: TaskText): number[] {
  return [1, bestToolFit, Math.log1p(toolFit.size), Math.log1p(numbers.size), Math.log1p(text.length)];
}

function callFeatures(calls: readonly ToolCall[], unusedNumbers: number, task: TaskText): number[] {
  const fit = calls.reduce((least, call) => Math.min(least, task.toolFit.get(call.name) ?? 0), 1);
  const values = leavesOf(calls.map((call) => call.arguments));
  const grounding = values.map((value) => shareFound(new Set(wordsIn(value)), task.words));
  const namesCalled = new Set(calls.map((call) => call.name)).size;
  const features = [
    1,
    Math.log1p(calls.length),
    Number(calls.length === 1) * Math.log1p(count(task.text, CLAUSE_BREAKS)),
    namesCalled / Math.max(task.toolFit.size, 1),
    Number(task.toolFit.size === 1 && calls.length === 1),
    fit,
    Math.sqrt(fit),
    task.bestToolFit - fit,
    unusedNumbers,
    Math.log1p(values.length),
    Math.log1p(grounding.filter((share) => share < 1).length),
    Math.log1p(grounding.filter((share) => share === 0).length),
    Number(!grounding.includes(1)),
    Math.log1p(values.filter((value) => value.includes(' ')).length),
  ];
  return calls.length > 0 ? features : features.fill(0);
}

/** The first plain values of some JSON, breadth first so that depth cannot overflow the stack. */
function leavesOf(roots: unknown[]): string[] {
  const queue = roots.slice(0, MAX_ARGUMENT_VALUES);
  const leaves: string[] = [];
  for (const value of queue) {
    if (typeof value === 'string' || typeof value === 'number') leaves.push(excerpt(String(value)).toLowerCase());
    else if (typeof value === 'object' && value !== null)
      queue.push(...(Object.values(value) as unknown[]).slice(0, MAX_ARGUMENT_VALUES - queue.length));
  }
  return leaves;
}

function confidenceFeatures(logprobs: readonly number[]): number[] {
  const finite = logprobs.filter(Number.isFinite);
  if (finite.length === 0) return [0, 0, 0];
  const mean = finite.reduce((sum, logprob) => sum + logprob, 0) / finite.length;
  const least = finite.reduce((lowest, logprob) => Math.min(lowest, logprob));
  return [1, Math.exp(Math.min(mean, 0)), Math.exp(Math.min(least, 0))];
}
