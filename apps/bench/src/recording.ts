import type { RecordedQuestion } from '@daa/spec';
import { BenchLog } from './log.ts';

/** The steps that the `recording` arm logged in a run's folder. Each is tagged with its case, for splitting. */
export async function recordedSteps(out: string): Promise<RecordedQuestion[]> {
  const { entries } = await BenchLog.read(out);
  return [...entries.values()]
    .flatMap((byId) => [...byId.values()])
    .sort((first, second) => (first.id < second.id ? -1 : 1))
    .flatMap((entry) => entry.recording ?? []);
}
