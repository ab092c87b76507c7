import { hash } from 'node:crypto';
import { errorMessage, type AutopilotStore, type DecisionRecord, type TrialStatus } from '@daa/spec';
import { SharedState } from '../autopilot/shared.ts';
import { sumCosts } from '../cost/estimate.ts';
import { chargeLate, emptyTrial, finishRun, premiumShareOf, statusOf } from './arms.ts';
import type { Arm, FinishedRun, TrialRules, TrialState } from './arms.ts';

export interface TrialSetup extends TrialRules {
  store: AutopilotStore | undefined;
  random(): number;
  warn(message: string): void;
}

/** A run's place in the trial, for one step. */
export interface Enrolment {
  arm: Arm;
  charge(record: DecisionRecord): void;
}

/** By the digest of the run's name, the oldest first. */
type OpenRuns = Record<string, FinishedRun & { activeAt: number }>;

const KEY = 'trial';
/** Open runs are spread over a fixed number of keys, so that a step rewrites little and the store never grows. */
const SHARDS = 512;
const RUNS_IN_SHARD = 64;
/** A run that is silent for this long has ended. Its cost counts, though its outcome is unknown. */
const SILENCE_MS = 60 * 60_000;

/** Keeps each named run in its arm, across steps, restarts and replicas, and adds up what it costs. */
export class Trial {
  readonly #setup: TrialSetup;
  readonly #totals: SharedState<TrialState>;
  readonly #shards: SharedState<OpenRuns>[] = [];
  readonly #saving = new Set<Promise<unknown>>();
  #sweptAt = Date.now();

  constructor(setup: TrialSetup) {
    this.#setup = setup;
    this.#totals = new SharedState(setup.store, KEY, emptyTrial);
  }

  /** Undefined when the store is out of reach, and the run's arm cannot be known. */
  async enrol(name: string): Promise<Enrolment | undefined> {
    const { id, shard } = this.#placeOf(name);
    if (!(await this.#sync(shard))) return undefined;
    if (!shard.state[id]) await this.#open(id, shard);
    const run = shard.state[id];
    return run && { arm: run.arm, charge: (record) => this.#charge(id, shard, run, record) };
  }

  async report(name: string, success: boolean): Promise<void> {
    const { id, shard } = this.#placeOf(name);
    await this.#sync(shard);
    await this.#finish(shard, [id], success);
  }

  async status(): Promise<TrialStatus> {
    await this.#sync(this.#totals);
    return statusOf(this.#totals.state, this.#setup);
  }

  async flush(): Promise<void> {
    await Promise.all([...this.#saving]);
  }

  #placeOf(name: string): { id: string; shard: SharedState<OpenRuns> } {
    const digest = hash('sha256', name, 'buffer');
    const place = digest.readUInt16BE() % SHARDS;
    const shard = (this.#shards[place] ??= new SharedState<OpenRuns>(this.#setup.store, `${KEY}:${place}`, () => ({})));
    return { id: `r${digest.toString('base64url', 2, 14)}`, shard };
  }

  async #open(id: string, shard: SharedState<OpenRuns>): Promise<void> {
    await Promise.all([this.#sync(this.#totals), this.#sweep()]);
    if (shard.state[id]) return;
    const share = premiumShareOf(this.#totals.state, this.#setup);
    const isDrawn = this.#setup.random() < share;
    const arm: Arm = isDrawn ? 'premium' : 'daa';
    const run = { arm, propensity: isDrawn ? share : 1 - share, costUsd: 0, steps: 0, activeAt: Date.now() };
    // Where two replicas open a run at once, the first write stands.
    shard.change((runs) => void (runs[id] ??= { ...run }));
    if (isDrawn) this.#totals.change((state) => void state.drawn++);
    const ids = Object.keys(shard.state);
    if (ids.length > RUNS_IN_SHARD) await this.#finish(shard, ids.slice(0, 1));
    else await Promise.all([this.#sync(shard), isDrawn && this.#sync(this.#totals)]);
  }

  #charge(id: string, shard: SharedState<OpenRuns>, opened: FinishedRun, { costUsd, policy }: DecisionRecord): void {
    const activeAt = Date.now();
    if (!shard.state[id]) {
      this.#totals.change((state) => chargeLate(state, opened, costUsd ?? 0));
      return void this.#sync(this.#totals);
    }
    shard.change((runs) => {
      const run = runs[id];
      if (!run) return;
      const steps = run.steps + Number(policy !== 'audit');
      runs[id] = { ...run, activeAt, steps, costUsd: sumCosts([run.costUsd, costUsd]) };
    });
    void this.#sync(shard);
  }

  async #finish(shard: SharedState<OpenRuns>, ids: readonly string[], success?: boolean): Promise<void> {
    for (const id of ids) {
      const run = shard.state[id];
      if (!run) continue;
      shard.change((runs) => void delete runs[id]);
      this.#totals.change((state) => finishRun(state, { ...run, success }, this.#setup));
    }
    await Promise.all([this.#sync(shard), this.#sync(this.#totals)]);
  }

  async #sweep(): Promise<void> {
    const now = Date.now();
    if (now - this.#sweptAt < SILENCE_MS / 4) return;
    this.#sweptAt = now;
    const silentIn = ({ state }: SharedState<OpenRuns>): string[] =>
      Object.keys(state).filter((id) => now - state[id]!.activeAt > SILENCE_MS);
    const finishing = this.#shards
      .filter((shard) => silentIn(shard).length > 0)
      .map(async (shard) => {
        if (await this.#sync(shard)) await this.#finish(shard, silentIn(shard));
      });
    await Promise.all(finishing);
  }

  #sync(shared: Pick<SharedState<unknown>, 'sync'>): Promise<boolean> {
    const saving = shared.sync().then(
      () => true,
      (error: unknown) => {
        this.#setup.warn(`The trial of whole runs cannot reach its store: ${errorMessage(error)}`);
        return false;
      },
    );
    this.#saving.add(saving);
    return saving.finally(() => this.#saving.delete(saving));
  }
}
