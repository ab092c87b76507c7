import { profileOf, signalsOf, type Profile } from '@daa/diversity';
import {
  answerOf,
  traceOf,
  type Answer,
  type Encoding,
  type LikenessSignal,
  type ReadReply,
  type StepState,
  type Trace,
} from '@daa/spec';
import { answerFeatures, type AnswerFeatures } from './answer-features.ts';
import { remember } from './remember.ts';
import { sketchOf, type Sketch } from './sketch.ts';
import { readTask, type TaskText } from './text.ts';
import { answerTokens } from './tokens.ts';

/** Policies pin it, so it must change whenever any part's features do. */
export const FEATURE_VERSION = 2;

export interface AnswerView extends AnswerFeatures {
  tokens: Uint16Array;
  sketch: Sketch;
  logprobs: readonly number[] | undefined;
  signals: readonly LikenessSignal[];
  /** What the signals make of it. Most answers are never compared, so it is worked out on first use. */
  profile(): Profile;
}

/** All that a learned policy knows of a step, in training as in service. */
export interface Observation {
  /** Empty for a policy that uses no encoder. */
  task: number[];
  /** By candidate. Undefined for one with a fault. */
  views: (AnswerView | undefined)[];
}

interface StepMemory {
  text: TaskText;
  task?: number[];
  views: WeakMap<Answer, AnswerView>;
}

const NO_TASK: number[] = [];

// A step is observed before each of its decisions, and its texts are read only once.
const memories = new WeakMap<Trace, StepMemory>();

function viewOf(read: ReadReply & { reply: Answer }, task: TaskText, signals: readonly LikenessSignal[]): AnswerView {
  const { reply: answer, reading } = read;
  let profile: Profile | undefined;
  return {
    ...answerFeatures(answer, reading, task),
    tokens: answerTokens(answer, reading, task),
    sketch: sketchOf(reading),
    logprobs: answer.logprobs,
    signals,
    profile: () => (profile ??= profileOf(signals, read)),
  };
}

/** The view of an empty answer, which shows how long each list of features is. */
export function blankView(): AnswerView {
  const request = { messages: [] };
  const answer = answerOf({ inputTokens: 0, outputTokens: 0, costUsd: 0 });
  return viewOf(
    { reply: answer, reading: { kind: 'empty', value: '', key: '' } },
    readTask(request, traceOf(request)),
    [],
  );
}

export function observe({
  request,
  trace,
  encoding,
  candidates,
  diversity,
}: Pick<StepState, 'diversity' | 'request' | 'trace' | 'encoding' | 'candidates'>): Observation {
  const memory = remember(memories, trace, (): StepMemory => ({
    text: readTask(request, trace),
    views: new WeakMap(),
  }));
  return {
    task: encoding ? (memory.task ??= taskFeatures(encoding, trace, memory.text)) : NO_TASK,
    views: candidates.map(({ answer, reading, fault }) =>
      fault || !answer
        ? undefined
        : remember(memory.views, answer, () =>
            viewOf({ reply: answer, reading, request }, memory.text, signalsOf(diversity)),
          ),
    ),
  };
}

/** How many of the task's features come before its embedding. */
export const SURFACE_FEATURES = 7;

function taskFeatures({ embedding, complexity }: Encoding, trace: Trace, text: TaskText): number[] {
  return [
    Math.log1p(trace.task.length),
    Math.log1p(trace.steps.reduce((length, step) => length + step.length, trace.context.length)),
    Math.log1p(trace.steps.length),
    Math.log1p(text.numbers.size),
    Math.log1p(text.toolFit.size),
    text.bestToolFit,
    complexity,
    ...embedding,
  ];
}
