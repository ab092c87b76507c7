import { Command } from 'commander';
import { defineAssess } from './commands/assess/define.ts';
import { defineBench } from './commands/bench/define.ts';
import { defineChain } from './commands/chain/define.ts';
import { defineData } from './commands/data/define.ts';
import { defineDemo } from './commands/demo/define.ts';
import { defineDoctor } from './commands/doctor/define.ts';
import { defineRecord } from './commands/record/define.ts';
import { defineRun } from './commands/run/define.ts';
import { defineEncoder } from './commands/encoder/define.ts';
import { defineEval } from './commands/eval/define.ts';
import { defineExec } from './commands/exec/define.ts';
import { defineTrain } from './commands/train/define.ts';
import { defineImport } from './commands/import/define.ts';
import { defineInit } from './commands/init/define.ts';
import { definePaper } from './commands/paper/define.ts';
import { defineReview } from './commands/review/define.ts';
import { defineStatus } from './commands/status/define.ts';
import { defineServe } from './commands/serve/define.ts';
import { defineSim } from './commands/sim/define.ts';

export type { Config } from './config/schema.ts';

const LEAST_NODE = 22;

/** Each command loads its own code only when it is called, which keeps start-up short. */
export function createProgram(): Command {
  const program = new Command('daa')
    .description('Dynamic Agent Arbitrator: pay for the premium model only on the steps that need it.')
    .showHelpAfterError('Add --help to see the options.');
  const definitions = [
    defineDemo,
    defineInit,
    defineDoctor,
    defineRun,
    defineAssess,
    defineImport,
    defineRecord,
    defineTrain,
    defineEval,
    defineServe,
    defineStatus,
    defineReview,
    defineExec,
    defineData,
    defineBench,
    defineChain,
    defineEncoder,
    defineSim,
    definePaper,
  ];
  for (const define of definitions) define(program);
  return program;
}

/** Runs the `daa` program. */
export async function main(argv: readonly string[]): Promise<void> {
  if (parseInt(process.versions.node) < LEAST_NODE) {
    console.error(`daa: needs Node ${LEAST_NODE} or later, and this is ${process.version}`);
    process.exitCode = 1;
    return;
  }
  try {
    await createProgram().parseAsync(argv);
  } catch (error) {
    const { errorMessage } = await import('@daa/spec');
    console.error(process.env.DAA_DEBUG ? error : `daa: ${errorMessage(error)}`);
    process.exitCode = 1;
  }
}
