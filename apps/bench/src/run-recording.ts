import { traceOf, type RecordedRun, type RecordedTask, type Task } from '@daa/spec';
import type { BenchLog } from './log.ts';

const ALONE = /^(?:premium|economy):(.*)$/s;

/** The scored and priced episodes that one model played alone, as a recording of whole runs. */
export async function recordedRuns(task: Task, { entries }: BenchLog): Promise<RecordedTask[]> {
  const episodes = [...entries.values()].flatMap((byId) => [...byId.values()]);
  const cases = [...Map.groupBy(episodes, ({ id }) => id)].sort(([first], [second]) => (first < second ? -1 : 1));
  const recorded: RecordedTask[] = [];
  for (const [id, played] of cases) {
    const runs = played.flatMap(({ arm, score, costUsd }): [string, RecordedRun[]][] => {
      const model = ALONE.exec(arm)?.[1];
      return model !== undefined && score && costUsd !== undefined
        ? [[model, [{ success: score.correct, costUsd }]]]
        : [];
    });
    if (runs.length === 0) continue;
    // The log holds no prompt, and a confidential one may reach no file at all.
    const content = task.confidential ? id : traceOf((await task.start(id)).request).task || id;
    recorded.push({ id, group: id, messages: [{ role: 'user', content }], runs: Object.fromEntries(runs) });
  }
  return recorded;
}
