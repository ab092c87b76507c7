import type { ReviewVerdict } from '@daa/spec';
import { Argument, type Command } from 'commander';
import { withStoreOptions, type StoreFlags } from '../status/define.ts';

export function defineReview(program: Command): void {
  withStoreOptions(program.command('review'))
    .description('grade the audits on which two answers differed, with one key each; --json lists them')
    .argument('[id]', 'one review, to grade from a script')
    .addArgument(new Argument('[verdict]', 'the better answer').choices(['first', 'second', 'equal']))
    .action(async (id: string | undefined, verdict: ReviewVerdict | undefined, flags: StoreFlags) =>
      (await import('./action.ts')).review(id, verdict, flags),
    );
}
