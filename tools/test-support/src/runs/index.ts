import { createRandom, type RecordedRun, type RecordedTask } from '@daa/spec';

export { simulateLiveRuns } from './live.ts';

/** Whole runs of three models. Three tasks in ten are hard: they cost more, and the cheap models mostly fail them. */
export function simulatedTasks(count: number, seed = 1): RecordedTask[] {
  const random = createRandom(seed);
  return Array.from({ length: count }, (_, index) => {
    const isHard = random.next() < 0.3;
    const run = (ifEasy: number, ifHard: number, costUsd: number): RecordedRun[] => [
      {
        success: random.next() < (isHard ? ifHard : ifEasy),
        costUsd: costUsd * (isHard ? 4 : 1) * Math.exp(0.2 * random.normal()),
      },
    ];
    const runs = { tiny: run(0.97, 0.1, 0.01), small: run(0.97, 0.4, 0.1), big: run(0.98, 0.9, 1) };
    const id = `task-${index}`;
    return { id, group: id, messages: [{ role: 'user', content: `Mend failing test ${index}.` }], runs };
  });
}
