import { builtInEmbedder, createEncoder, loadEncoder, type TraceEncoder } from '@daa/encoder';
import { evaluateEncoder, readExamples, trainEncoder, type EvaluationRow, type Example } from '@daa/encoder/train';
import { writeAtomically } from '@daa/io';
import { formatPercent } from '@daa/report';
import { checkOutputPath } from '../../output-path.ts';
import { print, table, withProgress } from '../../output.ts';
import type { EncoderEvalFlags, EncoderTrainFlags } from './define.ts';

const QUESTIONS: Record<EvaluationRow['question'], string> = {
  trace: 'Does the finished trace hold a mistake?',
  step: 'Has the trace gone wrong by this step?',
  difficulty: 'From the task alone, will the attempt go wrong?',
};
const METHODS: Record<string, string> = { untrainedGru: 'untrained GRU', meanPooling: 'mean pooling' };

async function readAll(files: readonly string[] = []): Promise<Example[]> {
  const examples: Example[][] = [];
  for (const file of files) examples.push(await readExamples(file));
  return examples.flat();
}

function describe(rows: EvaluationRow[]): string {
  const tables = [...Map.groupBy(rows, ({ question }) => question)].map(([question, asked]) => {
    const methods = Object.keys(asked[0]!.auroc);
    const head = ['kind', 'cases', 'wrong', ...methods.map((method) => METHODS[method] ?? method), 'ECE'];
    const cells = asked.map((row) => [
      row.kind ?? 'all',
      row.count,
      formatPercent(row.wrongRate),
      ...methods.map((method) => row.auroc[method]?.toFixed(3) ?? '-'),
      row.calibrationError.toFixed(3),
    ]);
    return `${QUESTIONS[question]}\n${table(head, cells)}`;
  });
  return tables.join('\n\n');
}

const LEGEND = "Methods are scored by AUROC, where 0.5 is chance. ECE is the encoder's expected calibration error.";

export async function train(files: string[], flags: EncoderTrainFlags): Promise<void> {
  await checkOutputPath('--out', flags.out, [...files, ...(flags.alsoTest ?? [])]);
  const [examples, outside] = [await readAll(files), await readAll(flags.alsoTest)];
  const embedder = await builtInEmbedder(flags.embedder);
  const { weights, ...report } = await withProgress('Training the encoder', (onProgress) =>
    trainEncoder(examples, { embedder, outside, seed: flags.seed, onProgress }),
  );
  await writeAtomically(flags.out, `${JSON.stringify(weights)}\n`);
  const { id } = createEncoder({ embedder, weights });
  const { training, validation, test } = report.examples;
  print(flags, { id, out: flags.out, ...report }, () =>
    [
      `Trained on ${training} examples, calibrated on ${validation}, and tested on ${test}.`,
      describe(report.heldOut),
      ...(outside.length > 0 ? ['On the files of --also-test:', describe(report.outside)] : []),
      LEGEND,
      `Wrote encoder ${id} to ${flags.out}.`,
    ].join('\n\n'),
  );
}

async function openEncoder(nameOrFile: string): Promise<TraceEncoder> {
  if (nameOrFile !== 'lexical' && nameOrFile !== 'minilm') return loadEncoder(nameOrFile);
  return createEncoder({ embedder: await builtInEmbedder(nameOrFile) });
}

export async function evaluate(files: string[], flags: EncoderEvalFlags): Promise<void> {
  const encoder = await openEncoder(flags.encoder);
  const examples = await readAll(files);
  const rows = await withProgress('Encoding', (onProgress) => evaluateEncoder(encoder, examples, { onProgress }));
  print(flags, { id: encoder.id, rows }, () => [`Encoder ${encoder.id}`, describe(rows), LEGEND].join('\n\n'));
}
