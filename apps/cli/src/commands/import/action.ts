import { existsSync } from 'node:fs';
import { InputError, type RecordedQuestion } from '@daa/spec';
import { readRecording, writeRecording } from '@daa/spec/files';
import { describeSkipped, importLogs, logFiles, type ImportResult, type Pool } from '@daa/training';
import { loadConfig } from '../../config/load.ts';
import { checkOutputPath } from '../../output-path.ts';
import { print, table, withProgress } from '../../output.ts';
import type { ImportFlags, ReadingFlags, SamplingFlags } from './define.ts';

export async function importCommand(logs: string[], flags: ImportFlags): Promise<void> {
  const { out } = flags;
  const files = await logFiles(logs);
  await checkOutputPath('--out', out, [...files, flags.config]);
  const result = await sampleLogs(files, await poolOf(flags), flags);
  await checkNothingIsLost(out, result.questions);
  await writeRecording(out, result.questions);
  const { questions, ...rest } = result;
  print(flags, { out, ...rest, ...countsOf(questions) }, () =>
    [describeImport(result), `Wrote ${out}. To buy the missing answers: daa record ${out} --out ${out}`].join('\n'),
  );
}

export async function poolOf({ config, model, score }: ReadingFlags): Promise<Pool> {
  const { premium, economy } = (await loadConfig(config, { policy: false, needsKeys: false })).options;
  return { premium, economy, modelNames: model, score };
}

export function sampleLogs(
  files: string[],
  pool: Pool,
  { prompt, system, sample, seed }: SamplingFlags,
): Promise<ImportResult> {
  return withProgress('Reading', (onProgress) => importLogs(files, { pool, prompt, system, sample, seed, onProgress }));
}

/** A file that is there already may be replaced only if the logs hold all of its answers. */
async function checkNothingIsLost(out: string, questions: readonly RecordedQuestion[]): Promise<void> {
  if (!existsSync(out)) return;
  const gistsOf = (rows: readonly RecordedQuestion[]): string[] =>
    rows.flatMap(({ id, answers }) =>
      Object.values(answers)
        .flatMap((answer) => [answer, ...(answer.samples ?? [])])
        .map(({ text, toolCalls, outputTokens, costUsd }) =>
          JSON.stringify([id, text, toolCalls, outputTokens, costUsd]),
        ),
    );
  const earlier = await readRecording(out).catch(() => undefined);
  const kept = new Set(gistsOf(questions));
  if (earlier && gistsOf(earlier).every((gist) => kept.has(gist))) return;
  const content = earlier ? 'holds answers that this import does not' : 'is not a recording';
  throw new InputError(`--out: ${out} ${content}, and would be lost. Name another file, or delete that one.`);
}

function countsOf(questions: readonly RecordedQuestion[]): {
  questions: number;
  conversations: number;
  answers: Record<string, number>;
} {
  const byModel = Map.groupBy(
    questions.flatMap(({ answers }) => Object.keys(answers)),
    (model) => model,
  );
  return {
    questions: questions.length,
    conversations: new Set(questions.map((question) => question.conversation ?? question)).size,
    answers: Object.fromEntries([...byModel].map(([model, own]) => [model, own.length])),
  };
}

export function describeImport({ questions: rows, calls, isSample, skipped, notes }: ImportResult): string {
  const { questions, conversations, answers } = countsOf(rows);
  const paid = Object.entries(answers).map(([model, count]) => `${count} of ${model}`);
  return [
    table(['Format', 'Calls'], Object.entries(calls)),
    `Kept ${isSample ? 'a random sample of ' : ''}${questions} questions in ${conversations} conversations.`,
    `Answers already paid for: ${paid.join(', ') || 'none'}.`,
    ...skipped.map(describeSkipped),
    ...notes,
  ].join('\n');
}
