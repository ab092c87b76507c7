import { auroc, calibrationError } from '@daa/stats';
import { sigmoid } from '@daa/stats/maths';
import type { TraceEncoder } from '../encoder.ts';
import { unpackWeights } from '../weights.ts';
import type { Example } from './examples.ts';
import { gruLearner, logitsOf, type Learner } from './learners.ts';
import { embedExamples, type OnProgress, type Sequence, type Target } from './sequences.ts';

const QUESTIONS = {
  /** At the end of a trace: does it hold a mistake? */
  trace: (target: Target) => target.head === 'mistake' && target.endsTrace,
  /** After each step: has it gone wrong yet? */
  step: (target: Target) => target.head === 'mistake' && !target.opensTask,
  /** Before any attempt: will it go wrong? */
  difficulty: (target: Target) => target.head === 'difficulty' && target.opensTask,
};

export interface EvaluationRow {
  question: keyof typeof QUESTIONS;
  /** Undefined in the row for all kinds together. */
  kind: string | undefined;
  count: number;
  /** The mean label. */
  wrongRate: number;
  /** Of the encoder's probabilities. */
  calibrationError: number;
  /** By method: `encoder`, any baselines, then the trace's length in `steps` and in `characters`. */
  auroc: Record<string, number | undefined>;
}

type Point = Target & { kind: string; scores: Record<string, number> };

function rowOf(question: EvaluationRow['question'], kind: string | undefined, points: Point[]): EvaluationRow {
  const scored = (method: string): { score: number; label: number }[] =>
    points.map(({ scores, label }) => ({ score: scores[method]!, label }));
  return {
    question,
    kind,
    count: points.length,
    wrongRate: points.reduce((sum, { label }) => sum + label, 0) / points.length,
    calibrationError: calibrationError(scored('encoder')),
    auroc: Object.fromEntries(Object.keys(points[0]!.scores).map((method) => [method, auroc(scored(method))])),
  };
}

export function evaluate(
  learners: { encoder: Learner } & Record<string, Learner>,
  sequences: readonly Sequence[],
): EvaluationRow[] {
  const points = sequences.flatMap((sequence) => {
    const logits = Object.entries(learners).map(([method, learner]) => [method, logitsOf(learner, sequence)] as const);
    return sequence.targets.map((target, index): Point => {
      const learned = Object.fromEntries(logits.map(([method, values]) => [method, sigmoid(values[index]!)]));
      const scores = { ...learned, steps: target.traceSteps, characters: target.traceCharacters };
      return { ...target, kind: sequence.kind, scores };
    });
  });
  return Object.entries(QUESTIONS).flatMap(([name, asks]) => {
    const question = name as EvaluationRow['question'];
    const asked = points.filter(asks);
    const kinds = [...Map.groupBy(asked, ({ kind }) => kind)].sort(([first], [second]) => (first < second ? -1 : 1));
    const rows = kinds.map(([kind, ofKind]) => rowOf(question, kind, ofKind));
    return rows.length > 1 ? [rowOf(question, undefined, asked), ...rows] : rows;
  });
}

/** Scores an encoder on every example, so give it ones that it was not trained on. */
export async function evaluateEncoder(
  { embedder, weights }: TraceEncoder,
  examples: readonly Example[],
  { onProgress }: { onProgress?: OnProgress } = {},
): Promise<EvaluationRow[]> {
  const sequences = await embedExamples(examples, embedder, onProgress);
  return evaluate({ encoder: gruLearner(unpackWeights(weights, embedder)) }, sequences.flat());
}
