// Compares PPO's training speed with Stable-Baselines3's, on one environment, network and set of hyperparameters.
// Usage: node --conditions=@daa/source tools/peers/ppo.ts [--wasm-only] [--peer-threads N]
import { execFileSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { DEFAULT_HYPERPARAMETERS, type Backend } from '@daa/policy-ppo/train';
import { SIM_HYPERPARAMETERS } from '../../apps/cli/src/commands/sim/train.ts';
import { note, table } from '../../apps/cli/src/output.ts';
import type { Job, Timing } from './ppo-ours.ts';
import { installNativeBackend, installPython } from './install.ts';

const tuned = { ...DEFAULT_HYPERPARAMETERS, ...SIM_HYPERPARAMETERS.tuned };

const JOBS: Record<string, Job> = {
  tuned: { hyperparameters: tuned, warmUpSteps: 10_240, totalSteps: 102_400 },
  paper: { hyperparameters: SIM_HYPERPARAMETERS.paper, warmUpSteps: 3000, totalSteps: 30_000 },
};

const { values: flags } = parseArgs({
  options: { 'wasm-only': { type: 'boolean' }, 'peer-threads': { type: 'string' } },
});
/** The peer tries each briefly, and is timed with the fastest. */
const threadCounts = flags['peer-threads']
  ? [Number(flags['peer-threads'])]
  : [...new Set([1, 2, availableParallelism()])];
const python = installPython('ppo-venv', 'stable-baselines3==2.9.2');
const backends: [Backend, Record<string, string>][] = [['wasm', {}]];
if (!flags['wasm-only']) backends.push(['node', installNativeBackend()]);

function time<More = object>(program: string, args: string[], env: Record<string, string>): Timing & More {
  return JSON.parse(execFileSync(program, args, { env: { ...process.env, ...env }, encoding: 'utf8' })) as Timing &
    More;
}

function speed({ steps, seconds }: Timing): number {
  return steps / seconds;
}

/** Over the last tenth of the run. It shows that both sides learn the same task. */
function finalReward({ rewards }: Timing): number {
  const last = rewards.slice(-Math.ceil(rewards.length / 10));
  return last.reduce((sum, reward) => sum + reward) / last.length;
}

const rows = Object.entries(JOBS).flatMap(([settings, job]) => {
  note(`Timing the ${settings} hyperparameters...`);
  const peerJob = JSON.stringify({ ...job, threadCounts });
  const peer = time<{ threads: number }>(python, [join(import.meta.dirname, 'ppo_peer.py'), peerJob], {});
  const ours = backends.map(([backend, env]) => ({
    trainer: `DAA, ${backend}`,
    ...time(
      process.execPath,
      [...process.execArgv, join(import.meta.dirname, 'ppo-ours.ts'), JSON.stringify({ ...job, backend })],
      env,
    ),
  }));
  return [{ ...peer, trainer: `Stable-Baselines3, threads: ${peer.threads}` }, ...ours].map((timing) => [
    timing.trainer,
    settings,
    Math.round(speed(timing)),
    Math.round(timing.steps / timing.cpuSeconds),
    `${(speed(timing) / speed(peer)).toFixed(2)}×`,
    finalReward(timing).toFixed(1),
  ]);
});

console.log(table(['Trainer', 'Settings', 'Steps/s', 'Steps/CPU s', 'Against the peer', 'Final reward'], rows));
