import { join } from 'node:path';
import { writeJsonLines } from '@daa/io';
import type { DataSource, Question } from '@daa/spec';
import { fetchSource } from '../../data/download.ts';
import { dataFolder } from '../../data/locate.ts';
import { sweBenchRecording, sweBenchSource } from '../../data/swe-bench.ts';
import { note, print, withProgress } from '../../output.ts';
import type { DataFlags, DataSetName } from './define.ts';

interface DataSet {
  source: DataSource;
  /** Present where upstream publishes models' answers. */
  convert?: (folder: string) => Promise<Question[]>;
  /** What to know about the recording. */
  caveat?: string;
}

async function dataSetOf(name: DataSetName): Promise<DataSet> {
  if (name === 'swe-bench') {
    const caveat = "It holds whole runs. A prompt is only its task's id, and a missing cost is the model's mean.";
    return { source: sweBenchSource, convert: sweBenchRecording, caveat };
  }
  if (name === 'gsm8k' || name === 'cruxeval') {
    const { zeroEvalRecording, zeroEvalSource } = await import('../../data/zeroeval.ts');
    const set = name === 'gsm8k' ? 'gsm' : 'crux';
    return { source: zeroEvalSource(name, set), convert: (folder) => zeroEvalRecording(folder, set) };
  }
  if (name === 'exams') return import('../../data/exams.ts');
  if (name === 'facts') return import('../../data/facts.ts');
  if (name === 'reasoning-gym') return import('../../data/reasoning-gym.ts');
  const { dataSources, financeBenchRecording } = await import('@daa/benchmarks');
  const source = dataSources.find((candidate) => candidate.name === name)!;
  return { source, convert: name === 'financebench' ? financeBenchRecording : undefined };
}

export async function getData(name: DataSetName, flags: DataFlags): Promise<void> {
  const { source, convert, caveat = 'Its token counts and costs are estimates.' } = await dataSetOf(name);
  const { repository, commit, licence } = source;
  const folder = flags.out ?? dataFolder(name);
  note(`${name}: ${repository} at ${commit}\nLicence: ${licence}`);
  await withProgress('Getting files', (onProgress) => fetchSource(source, folder, flags, onProgress));

  const questions = await convert?.(folder);
  const recording = questions && join(folder, 'recording.jsonl.gz');
  if (recording) await writeJsonLines(recording, questions);
  print(flags, { name, repository, commit, licence, folder, recording, questions: questions?.length }, () =>
    [
      `The files match their pins, and are in ${folder}.`,
      ...(recording ? [`Wrote ${questions.length} questions to ${recording}. ${caveat}`] : []),
    ].join('\n'),
  );
}
