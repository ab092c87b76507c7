import { existsSync, statSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { readText, writeAtomically } from '@daa/io';
import { InputError, type RecordedQuestion } from '@daa/spec';
import { readRecording, writeRecording } from '@daa/spec/files';
import { logFiles, type Pool } from '@daa/training';
import { loadConfig } from '../../config/load.ts';
import { note } from '../../output.ts';
import { evaluate } from '../eval/action.ts';
import { describeImport, sampleLogs } from '../import/action.ts';
import { checkComplete, recordTasks } from '../record/action.ts';
import { DEFAULT_BUDGET_USD, type AssessFlags } from './define.ts';

export async function assess(logs: string[], flags: AssessFlags): Promise<void> {
  const { out: folder, config, seed, json } = flags;
  if (existsSync(folder) && !statSync(folder).isDirectory())
    throw new InputError(`--out: ${folder} is a file; name a folder`);
  const { premium, economy = [], budget, maxLoss } = (await loadConfig(config, { policy: false })).options;
  if (economy.length === 0)
    throw new InputError(`${config}: has only a premium model, so there is nothing to compare it with`);

  const tasks = await sampleOf(logs, { premium, economy, modelNames: flags.model, score: flags.score }, flags);
  let recording = join(folder, 'recording.jsonl.gz');
  const budgetUsd = flags.budget ?? budget?.totalUsd ?? DEFAULT_BUDGET_USD;
  const result = await recordTasks(tasks, { ...flags, out: recording, budget: budgetUsd });
  if (!result) return;

  // A question that only the premium model has answered would count as one that no other could.
  const answered = result.questions.filter(({ answers }) => [premium, ...economy].every(({ name }) => name in answers));
  if (!result.budgetReached || answered.length < LEAST_QUESTIONS) checkComplete(result);
  if (answered.length < result.questions.length)
    await writeRecording((recording = join(folder, 'answered.jsonl.gz')), answered);
  if (result.missing > 0)
    note(
      `The budget ran out, so the verdict rests on ${answered.length} of ${tasks.length} questions. Raise --budget to add the rest.`,
    );

  const report = join(folder, 'report.html');
  await evaluate(recording, { premium: premium.name, config, report, seed, json, maxLoss: maxLoss && 100 * maxLoss });
  if (flags.open && process.stdout.isTTY) await (await import('open')).default(report).catch(() => undefined);
}

/** Fewer are not worth a verdict while more can be bought. */
const LEAST_QUESTIONS = 50;

/** Logs grow, so a resumed run takes the sample that the first one drew, for as long as it is asked for the same. */
async function sampleOf(logs: string[], pool: Pool, flags: AssessFlags): Promise<RecordedQuestion[]> {
  const { out: folder, sample, seed, prompt, system, model, score } = flags;
  const [samplePath, sourcePath] = [join(folder, 'sample.jsonl.gz'), join(folder, 'source.json')];
  const models = [pool.premium, ...(pool.economy ?? [])].map(({ name, modelId }) => [name, modelId]);
  const source = JSON.stringify({
    logs: logs.map((log) => resolve(log)),
    sample,
    seed,
    prompt,
    system,
    model,
    score,
    models,
  });
  const files = (await logFiles(logs)).filter(
    (file) => logs.includes(file) || !resolve(file).startsWith(resolve(folder) + sep),
  );

  if (existsSync(samplePath) && existsSync(sourcePath) && (await readText(sourcePath)) === source) {
    const drawnAt = statSync(samplePath).mtimeMs;
    const hasChanged = files.some((file) => (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) > drawnAt);
    const hasBought = ['recording.jsonl.gz', 'recording.jsonl.gz.journal'].some((name) =>
      existsSync(join(folder, name)),
    );
    if (!hasChanged || hasBought) {
      note(
        `Going on with the sample in ${samplePath}.${hasChanged ? ' The logs have changed since it was drawn: name another --out to assess them anew.' : ''}`,
      );
      return readRecording(samplePath);
    }
  }
  const result = await sampleLogs(files, pool, flags);
  note(describeImport(result));
  await writeRecording(samplePath, result.questions);
  await writeAtomically(sourcePath, source);
  return result.questions;
}
