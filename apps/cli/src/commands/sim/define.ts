import type { Backend } from '@daa/policy-ppo/train';
import type { Ablation, Domain, Preset, StateKind } from '@daa/sim';
import { Option, type Command } from 'commander';
import { integerIn, jsonOption, numberIn, seedOption, type JsonFlag } from '../../options.ts';

export interface SimFlags extends JsonFlag {
  preset: Preset;
  lambda: number;
  state: StateKind;
  domain: Domain;
  without?: Ablation;
  verifyAbove?: number;
  steps: number;
  episodes: number;
  hyperparameters: 'tuned' | 'paper';
  backend?: Backend;
  checkpoint?: string;
  resume?: boolean;
  out?: string;
  seed: number;
}

const MAX_COST_WEIGHT = 1000;
const MAX_STEPS = 100_000_000;
const MAX_EPISODES = 1_000_000;

function choice(flags: string, description: string, choices: string[]): Option {
  return new Option(flags, description).choices(choices);
}

export function defineSim(program: Command): void {
  program
    .command('sim')
    .description("train PPO in the paper's simulator, and compare it with the baselines and the exact optimum")
    .addOption(
      choice('--preset <name>', 'price of a verification: 10 as printed, or the 1 that the tables imply', [
        'printed',
        'tables',
      ]).default('printed'),
    )
    .option('--lambda <weight>', 'weight of cost in the reward', numberIn(0, MAX_COST_WEIGHT), 0.5)
    .addOption(
      choice('--state <kind>', "the paper's state holds the true error; the deployable one does not", [
        'paper',
        'deployable',
      ]).default('paper'),
    )
    .addOption(choice('--domain <name>', 'domain profile', ['plancraft', 'finance']).default('plancraft'))
    .addOption(choice('--without <part>', 'take one part out', ['diversity', 'retry', 'encoder']))
    .option('--verify-above <divergence>', 'make PPO verify whenever the divergence is higher', numberIn(0))
    .option('--steps <n>', 'steps to train for', integerIn(1, MAX_STEPS), 320_000)
    .option('--episodes <n>', 'held-out episodes to evaluate on', integerIn(2, MAX_EPISODES), 30_000)
    .addOption(choice('--hyperparameters <name>', 'settings of PPO', ['tuned', 'paper']).default('tuned'))
    .addOption(choice('--backend <name>', 'TensorFlow.js back end (default: node where installed)', ['wasm', 'node']))
    .option('--checkpoint <file>', 'save the run there after each tenth of its steps')
    .option('--resume', 'carry on from the --checkpoint file')
    .option('--out <file>', "write the best network's weights")
    .addOption(seedOption())
    .addOption(jsonOption())
    .action(async (flags: SimFlags) => (await import('./action.ts')).sim(flags));
}
