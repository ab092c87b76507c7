import { Option } from 'commander';
import { numberIn } from './options.ts';

/** The flags of `daa eval` and `daa train` for a recording of whole runs. */
export interface RunFlags {
  checkMisses?: number;
  taskBudget?: number;
}

const LEAST_BUDGET_USD = 0.000001;

export function checkMissesOption(): Option {
  return new Option(
    '--check-misses <share>',
    'for whole runs with no recorded verdict: the share of bad runs that a simulated check passes (default: 1, no check)',
  ).argParser(numberIn(0, 1));
}

export function taskBudgetOption(): Option {
  return new Option(
    '--task-budget <usd>',
    'for whole runs: the most that all the attempts at one task may cost',
  ).argParser(numberIn(LEAST_BUDGET_USD));
}

export async function isRunRecording(path: string, { checkMisses, taskBudget }: RunFlags): Promise<boolean> {
  const [{ holdsRuns }, { InputError }] = await Promise.all([import('@daa/spec/files'), import('@daa/spec')]);
  if (await holdsRuns(path)) return true;
  if ((checkMisses ?? taskBudget) === undefined) return false;
  throw new InputError(`${path}: holds single answers, and --check-misses and --task-budget are for whole runs`);
}
