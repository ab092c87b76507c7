import type { Answer, Encoding, Reading, StepState, Trace } from '@daa/spec';
import { answerFeatures, type AnswerFeatures } from './answer-features.ts';
import { sketchOf, type Sketch } from './sketch.ts';
import { readTask, type TaskText } from './text.ts';
import { answerTokens } from './tokens.ts';

/** Policies pin it, so it must change whenever any feature in this folder does. */
export const FEATURE_VERSION = 1;

export interface AnswerView extends AnswerFeatures {
  tokens: Uint16Array;
  sketch: Sketch;
}

/** A candidate without a fault. */
export interface SeenAnswer extends AnswerView {
  /** Its place in `StepState.candidates`. */
  candidate: number;
  model: string;
  group: number;
}

/** All that a learned policy knows of a step, in training as in service. */
export interface Observation {
  /** Empty for a policy that uses no encoder. */
  task: number[];
  answers: SeenAnswer[];
}

interface StepMemory {
  text: TaskText;
  task?: number[];
  answers: WeakMap<Answer, AnswerView>;
}

const NO_TASK: number[] = [];

// A step is observed before each of its decisions, and its texts are read only once.
const memories = new WeakMap<Trace, StepMemory>();

export function viewOf(answer: Answer, reading: Reading, task: TaskText): AnswerView {
  return {
    ...answerFeatures(answer, reading, task),
    tokens: answerTokens(answer, reading, task),
    sketch: sketchOf(reading),
  };
}

export function observe({
  request,
  trace,
  encoding,
  candidates,
}: Pick<StepState, 'request' | 'trace' | 'encoding' | 'candidates'>): Observation {
  const memory: StepMemory = memories.get(trace) ?? { text: readTask(request, trace), answers: new WeakMap() };
  memories.set(trace, memory);
  const answers: SeenAnswer[] = [];
  candidates.forEach(({ model, answer, reading, fault, group }, candidate) => {
    if (fault || !answer) return;
    let view = memory.answers.get(answer);
    if (!view) {
      view = viewOf(answer, reading, memory.text);
      memory.answers.set(answer, view);
    }
    answers.push({ ...view, candidate, model, group });
  });
  return { task: encoding ? (memory.task ??= taskFeatures(encoding, trace, memory.text)) : NO_TASK, answers };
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
