// Times @daa/policy-ppo on the simulator. ppo.ts runs it, and passes the job as JSON.
import { trainPpo, type Backend, type Hyperparameters } from '@daa/policy-ppo/train';
import { createSimEnv } from '@daa/sim';

export interface Job {
  hyperparameters: Hyperparameters;
  warmUpSteps: number;
  totalSteps: number;
}

export interface Timing {
  steps: number;
  seconds: number;
  cpuSeconds: number;
  /** The mean reward of the episodes of each rollout. */
  rewards: number[];
}

const job = JSON.parse(process.argv[2]!) as Job & { backend: Backend };
const run = { createEnv: () => createSimEnv(), seed: 1, hyperparameters: job.hyperparameters, backend: job.backend };
await trainPpo({ ...run, totalSteps: job.warmUpSteps });

const [started, cpuStarted] = [performance.now(), process.cpuUsage()];
const { history } = await trainPpo({ ...run, totalSteps: job.totalSteps });
const { user, system } = process.cpuUsage(cpuStarted);
const timing: Timing = {
  steps: history.at(-1)!.steps,
  seconds: (performance.now() - started) / 1000,
  cpuSeconds: (user + system) / 1e6,
  rewards: history.flatMap(({ episodeReward }) => episodeReward ?? []),
};
console.log(JSON.stringify(timing));
