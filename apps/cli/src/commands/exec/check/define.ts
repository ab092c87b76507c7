import { Option, type Command } from 'commander';
import { numberIn } from '../../../options.ts';
import { taskBudgetOption } from '../../../run-options.ts';

export interface CheckFlags {
  check?: string;
  checkTimeout?: number;
  ladder?: string;
  policy?: string;
  taskBudget?: number;
  leaveOut?: string[];
  record?: string;
  tryAll?: boolean;
}

export const CHECK_SECONDS = 1800;
const DAY_SECONDS = 86_400;

export function addCheckOptions(exec: Command): void {
  const needingCheck = [
    new Option('--check-timeout <seconds>', `the time that the check may take (default: ${CHECK_SECONDS})`).argParser(
      numberIn(0.001, DAY_SECONDS),
    ),
    new Option('--ladder <models>', 'the models to try, with commas (default: by price, then the premium model)'),
    new Option('--policy <file>', 'a policy trained on whole runs, which picks the models').conflicts('ladder'),
    taskBudgetOption(),
    new Option('--leave-out <path>', 'a file or folder not to copy into the worktrees; may be repeated').argParser(
      (path: string, earlier: string[] = []) => [...earlier, path],
    ),
    new Option('--record <file>', 'add the attempts to a recording of whole runs'),
    new Option('--try-all', 'also try the models after the one that passes, so that the recording can train a policy'),
  ];
  exec.addOption(
    new Option(
      '--check <command>',
      'try one model after another, each in a git worktree (not a sandbox), and apply the first change that passes this',
    ).conflicts('model'),
  );
  for (const option of needingCheck) exec.addOption(option);
  exec.hook('preAction', () => {
    const given = needingCheck.find((option) => exec.getOptionValue(option.attributeName()) !== undefined);
    if (given && exec.getOptionValue('check') === undefined) exec.error(`daa: ${given.long} needs --check`);
  });
}
