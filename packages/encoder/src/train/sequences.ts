import { excerptOf, type Embedder } from '../embedder.ts';
import type { EmbeddedStep, Head } from '../network.ts';
import { windowStart } from '../window.ts';
import type { Example } from './examples.ts';

export type OnProgress = (done: number, total: number) => void;

/** What a head should say after a step. */
export interface Target {
  head: Head;
  /** An index into the sequence's steps. */
  position: number;
  label: number;
  weight: number;
  /** The length of the whole trace up to here. */
  traceSteps: number;
  traceCharacters: number;
  opensTask: boolean;
  endsTrace: boolean;
}

/** One window of an example, as the encoder would read it in service. */
export interface Sequence {
  kind: string;
  steps: EmbeddedStep[];
  targets: Target[];
}

function labelsAt(example: Example, step: number): Pick<Target, 'head' | 'label' | 'weight' | 'opensTask'>[] {
  const last = example.steps.length - 1;
  if ('difficulty' in example)
    return step === last ? [{ head: 'difficulty', label: example.difficulty, weight: 1, opensTask: true }] : [];

  // Each trace weighs the same. Half goes to the step where a head matters most, and half is spread over all steps.
  const spread = 0.5 / example.steps.length;
  const { firstMistake } = example;
  const opensTask = step === 0;
  return [
    { head: 'difficulty', label: Number(firstMistake !== null), weight: spread + (opensTask ? 0.5 : 0), opensTask },
    {
      head: 'mistake',
      label: Number(step >= (firstMistake ?? Infinity)),
      weight: spread + (step === last ? 0.5 : 0),
      opensTask,
    },
  ];
}

function windowsOf(example: Example, steps: EmbeddedStep[]): Sequence[] {
  const windows = new Map<number, Target[]>();
  let traceCharacters = 0;
  steps.forEach(({ length }, step) => {
    traceCharacters += length;
    const start = windowStart(step + 1);
    const place = {
      position: step - start,
      traceSteps: step + 1,
      traceCharacters,
      endsTrace: step === steps.length - 1,
    };
    const targets = labelsAt(example, step).map((label) => ({ ...label, ...place }));
    if (targets.length > 0) windows.set(start, [...(windows.get(start) ?? []), ...targets]);
  });
  return [...windows].map(([start, targets]) => ({
    kind: example.kind,
    steps: steps.slice(start, targets.at(-1)!.traceSteps),
    targets,
  }));
}

/** The windows of each example. Each distinct text is embedded once. */
export async function embedExamples(
  examples: readonly Example[],
  embedder: Embedder,
  onProgress?: OnProgress,
): Promise<Sequence[][]> {
  const embeddings = new Map<string, Float32Array>();
  const sequences: Sequence[][] = [];
  for (const example of examples) {
    const steps: EmbeddedStep[] = [];
    for (const text of example.steps) {
      const excerpt = excerptOf(text, embedder.maxCharacters);
      if (!embeddings.has(excerpt)) embeddings.set(excerpt, (await embedder.embed(excerpt)).slice());
      steps.push({ embedding: embeddings.get(excerpt)!, length: text.length });
    }
    sequences.push(windowsOf(example, steps));
    onProgress?.(sequences.length, examples.length);
  }
  return sequences;
}
