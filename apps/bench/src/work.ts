import { errorMessage } from '@daa/spec';
import pLimit from 'p-limit';
import { isOutage } from './episode.ts';
import type { BenchOptions } from './options.ts';
import type { Spending } from './spending.ts';

const CONCURRENCY = 4;
/** When this many of an arm's episodes in a row meet an outage, a server is down or a key is wrong. */
const MAX_OUTAGES_IN_A_ROW = 5;

interface Job {
  arm: string;
  run(): Promise<void>;
}

/** Runs the jobs, and says why if some were not finished. Those in flight always end first, so none goes unlogged. */
export async function work(
  jobs: readonly Job[],
  spending: Spending,
  { concurrency = CONCURRENCY, onProgress }: Pick<BenchOptions, 'concurrency' | 'onProgress'>,
): Promise<string | undefined> {
  const faults: unknown[] = [];
  const outagesInARow = new Map<string, number>();
  let outage: string | undefined;
  let done = 0;
  await pLimit(concurrency).map(jobs, async (job) => {
    if (spending.exhausted || faults.length > 0 || Math.max(...outagesInARow.values()) >= MAX_OUTAGES_IN_A_ROW) return;
    try {
      await job.run();
      outagesInARow.delete(job.arm);
    } catch (error) {
      if (isOutage(error)) {
        outage = errorMessage(error);
        outagesInARow.set(job.arm, (outagesInARow.get(job.arm) ?? 0) + 1);
      } else if (!spending.exhausted) faults.push(error);
    }
    onProgress?.(++done, jobs.length);
  });
  if (faults.length > 0) throw faults[0];
  return spending.exhausted ? 'the next call could have passed the budget' : outage;
}
