import { stripVTControlCharacters } from 'node:util';
import { SingleBar } from 'cli-progress';
import Table from 'cli-table3';
import type { JsonFlag } from './options.ts';

/** Prints a command's result: as JSON with `--json`, and otherwise as `describe` words it. */
export function print<Result>({ json }: JsonFlag, result: Result, describe: (result: Result) => string): void {
  console.log(json ? JSON.stringify(result, (_key, value: unknown) => value ?? null, 2) : inert(describe(result)));
}

/** A line for the person watching. It goes to standard error, so that `--json` stays one document. */
export function note(message: string): void {
  console.error(inert(message));
}

// Models' and users' text must not drive the terminal.
function inert(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, '');
}

/** The first column is aligned left, and the others right unless `align` says otherwise. */
export function table(head: string[], rows: (string | number)[][], align: 'left' | 'right' = 'right'): string {
  const colAligns = head.map((_, column) => (column === 0 ? 'left' : align));
  const grid = new Table({ head, colAligns, style: { head: [], border: [], compact: true } });
  for (const row of rows) grid.push(row);
  return grid.toString();
}

export type OnProgress = (done: number, total: number) => void;

/** Takes the bar off the screen while `talk` prints or asks something. */
type Aside = <Reply>(talk: () => Promise<Reply>) => Promise<Reply>;

/** Shows a progress bar on standard error while `work` runs. */
export async function withProgress<Result>(
  label: string,
  work: (onProgress: OnProgress, aside: Aside) => Result | Promise<Result>,
): Promise<Result> {
  const bar = new SingleBar({
    format: `${label} {bar} {percentage}% {value}/{total} {duration_formatted}`,
    stream: process.stderr,
    clearOnComplete: true,
    linewrap: true,
  });
  if (!process.stderr.isTTY) note(`${label}...`);
  bar.start(1, 0);
  let shown = { done: 0, total: 1 };
  let isAside = false;
  const onProgress: OnProgress = (done, total) => {
    shown = { done, total };
    if (isAside) return;
    bar.setTotal(total);
    bar.update(done);
  };
  const aside: Aside = (talk) => {
    bar.stop();
    isAside = true;
    return talk().finally(() => {
      isAside = false;
      bar.start(shown.total, shown.done);
    });
  };
  try {
    return await work(onProgress, aside);
  } finally {
    bar.stop();
  }
}
