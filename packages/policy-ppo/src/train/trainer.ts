import { setImmediate } from 'node:timers/promises';
import { validate } from '@daa/io';
import { createRandom, InputError, type Env } from '@daa/spec';
import { createAdamState, type AdamState } from '@daa/stats';
import { z } from 'zod';
import { networkOver, type Network } from '../network.ts';
import { toNumbers, toWeights, type NetworkWeights } from '../weights.ts';
import { defaultBackend, loadKernels, type Backend } from './backend.ts';
import { BatchedNetwork } from './batched-network.ts';
import { checkpointSchema, checkSameRun, type Checkpoint, type UpdateLog } from './checkpoint.ts';
import { DEFAULT_HYPERPARAMETERS, hyperparametersSchema, type Hyperparameters } from './hyperparameters.ts';
import { startingParameters } from './initialize.ts';
import { RolloutCollector } from './rollout.ts';
import { updatePolicy } from './update.ts';

export interface PpoOptions {
  /** Called once for each of the `envCount` environments. */
  createEnv: () => Env;
  seed: number;
  /** Rounded up to whole rollouts of `envCount * stepsPerEnv`. */
  totalSteps: number;
  /** Laid over `DEFAULT_HYPERPARAMETERS`. */
  hyperparameters?: Partial<Hyperparameters>;
  /** Weights to start from. */
  initial?: NetworkWeights;
  /** Scores the policy as it is now, before training and at each milestone. The highest-scoring weights are returned. */
  evaluate?: (network: Network) => number;
  /** How many times, evenly spread, the run is evaluated and checkpointed. The last is at its end. Default: 10. */
  milestones?: number;
  onUpdate?: (log: UpdateLog) => void;
  onCheckpoint?: (checkpoint: Checkpoint) => void | Promise<void>;
  /** Carries on from a checkpoint of the same run, to the very result that an unbroken run has. */
  resume?: Checkpoint;
  /** Default: `node` where `@tensorflow/tfjs-node` is installed, and otherwise `wasm`. */
  backend?: Backend;
  signal?: AbortSignal;
}

export interface PpoResult {
  /** The best weights by `evaluate`, and without it the last. */
  weights: NetworkWeights;
  /** What `evaluate` gave them. */
  score: number | undefined;
  history: UpdateLog[];
  backend: Backend;
}

const runSchema = z.object({
  seed: z.number(),
  totalSteps: z.number().positive().transform(Math.ceil),
  milestones: z.int().positive().default(10),
  hyperparameters: hyperparametersSchema,
});

/** Trains an actor-critic on any `Env` by proximal policy optimisation. */
export async function trainPpo(options: PpoOptions): Promise<PpoResult> {
  const { createEnv, evaluate, onUpdate, onCheckpoint, signal, backend = defaultBackend() } = options;
  const hyperparameters = { ...DEFAULT_HYPERPARAMETERS, ...options.hyperparameters };
  const { milestones, ...run } = validate(runSchema, { ...options, hyperparameters }, 'trainPpo');
  const resume = options.resume && validate(checkpointSchema, options.resume, 'The checkpoint');
  if (resume) checkSameRun(resume, run);

  const random = createRandom(resume?.random ?? run.seed);
  const envs = Array.from({ length: hyperparameters.envCount }, () => createEnv());
  if (new Set(envs).size < envs.length) throw new InputError('createEnv must return a new environment each time.');
  const { featureCount, actionCount } = envs[0]!;
  const shape = { featureCount, actionCount, hiddenSizes: hyperparameters.hiddenSizes };
  const parameters = startingParameters(shape, random, resume?.weights ?? options.initial);
  const network = new BatchedNetwork(await loadKernels(backend), parameters);
  const optimizer = resume ? restoreOptimizer(resume) : createAdamState(parameters.values.length);
  const collector = new RolloutCollector(envs, random, resume?.episodes);
  const history = resume?.history ?? [];
  let best = resume?.best;

  function keepIfBest(): number | undefined {
    const score = evaluate?.(networkOver(parameters));
    if (score === undefined) return undefined;
    if (!Number.isFinite(score)) throw new InputError(`evaluate must return a finite number, but gave ${score}.`);
    if (!best || score > best.score) best = { weights: toWeights(parameters), score };
    return score;
  }

  const checkpoint = (): Checkpoint => ({
    version: 1,
    ...run,
    weights: toWeights(parameters),
    optimizer: { steps: optimizer.steps, means: toNumbers(optimizer.means), squares: toNumbers(optimizer.squares) },
    random: random.state(),
    ...structuredClone({ episodes: collector.episodes, history, best }),
  });

  const rolloutSize = hyperparameters.envCount * hyperparameters.stepsPerEnv;
  const updates = Math.ceil(run.totalSteps / rolloutSize);
  const milestonesAfter = (done: number): number => Math.floor((done * milestones) / updates);
  if (!resume) keepIfBest();

  for (let update = history.length; update < updates; update++) {
    signal?.throwIfAborted();
    const rollout = collector.collect(network, hyperparameters);
    const learningRate = hyperparameters.learningRate * (hyperparameters.annealLearningRate ? 1 - update / updates : 1);
    const statistics = updatePolicy(network, optimizer, rollout, { ...hyperparameters, learningRate }, random);

    const { episodeRewards } = rollout;
    const isMilestone = milestonesAfter(update + 1) > milestonesAfter(update);
    const score = isMilestone ? keepIfBest() : undefined;
    // Absent figures are left out, as they are after a trip through a checkpoint.
    const log: UpdateLog = {
      steps: (update + 1) * rolloutSize,
      ...(episodeRewards.length > 0 && {
        episodeReward: episodeRewards.reduce((sum, reward) => sum + reward) / episodeRewards.length,
      }),
      ...statistics,
      ...(score !== undefined && { score }),
    };
    history.push(log);
    onUpdate?.(log);
    if (isMilestone) await onCheckpoint?.(checkpoint());
    // Lets signals, timers and progress bars through.
    await setImmediate();
  }
  return { weights: best?.weights ?? toWeights(parameters), score: best?.score, history, backend };
}

function restoreOptimizer({ optimizer: { steps, means, squares } }: Checkpoint): AdamState {
  return { steps, means: Float32Array.from(means), squares: Float32Array.from(squares) };
}
