export interface Feature {
  name: string;
  /** What the size counts. */
  unit: string;
  usual: number;
  /** Sets up a job of that size, outside the timing, and returns the work to time. */
  prepare(size: number): Work | Promise<Work>;
}

export type Work = () => unknown;

const ENOUGH_MS = 1000;
const MAX_REPEATS = 2000;

/** The median of as many runs as fit in a second. A slower job runs once. */
export async function medianMs(work: Work): Promise<number> {
  const times: number[] = [];
  const deadline = performance.now() + ENOUGH_MS;
  while (performance.now() < deadline && times.length < MAX_REPEATS) {
    const started = performance.now();
    await work();
    times.push(performance.now() - started);
  }
  return times.sort((first, second) => first - second)[(times.length - 1) >> 1]!;
}

export function formatMs(ms: number): string {
  return ms >= 1000 ? `${(ms / 1000).toFixed(1)} s` : `${Number(ms.toPrecision(2))} ms`;
}
