import type { RecordedRun, RecordedTask } from '@daa/spec';
import type { BenchLog } from './log.ts';

const ALONE = /^(?:premium|economy):(.*)$/s;

/** The scored and priced episodes that one model played alone, as a recording of whole runs. */
export function recordedRuns({ entries }: BenchLog): RecordedTask[] {
  const episodes = [...entries.values()].flatMap((byId) => [...byId.values()]);
  return [...Map.groupBy(episodes, ({ id }) => id)]
    .sort(([first], [second]) => (first < second ? -1 : 1))
    .flatMap(([id, played]) => {
      const runs = played.flatMap(({ arm, score, costUsd }): [string, RecordedRun[]][] => {
        const model = ALONE.exec(arm)?.[1];
        return model !== undefined && score && costUsd !== undefined
          ? [[model, [{ success: score.correct, costUsd }]]]
          : [];
      });
      const content = played.find(({ prompt }) => prompt)?.prompt ?? id;
      const task: RecordedTask = {
        id,
        group: id,
        messages: [{ role: 'user', content }],
        runs: Object.fromEntries(runs),
      };
      return runs.length > 0 ? [task] : [];
    });
}
