import { hash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { premiumOnlyPolicy } from '@daa/engine';
import { policyFrom, readPolicyFile } from '@daa/router';
import { errorMessage, InputError, type Arbitrator, type AutopilotStatus, type Policy } from '@daa/spec';
import type { Log, Settings } from '../settings.ts';

export const MODES = ['untrained', 'policy', 'shadow', 'drift'] as const;
/** In `shadow` the premium model serves every request, and in `drift` it serves the work whose losses rose. */
export type Mode = (typeof MODES)[number];

export interface LoadedPolicy {
  /** A digest of its content. */
  id: string;
  name: string;
  arbitrator: Arbitrator;
  /** True when training could certify no saving. */
  startsAtTop: boolean;
}

interface SteeringParts {
  settings: Settings;
  /** Has no trained policy. */
  untrained: Arbitrator;
  log: Log;
  policyPath: string | undefined;
  /** Rejects if the policy does not fit the pool. */
  arbitratorFor(policy: Policy): Promise<Arbitrator>;
}

const ID_LENGTH = 12;
const NO_FILE = 'none';

/** Decides which arbitrator serves a route. It follows the policy file. */
export class Steering {
  loaded: LoadedPolicy | undefined;
  /** Why the policy file, as it now is, was not loaded. */
  reloadError: string | undefined;
  /** The autopilot's, as of the last refresh. */
  status: AutopilotStatus | undefined;
  readonly #parts: SteeringParts;
  #fileStamp: string | undefined;
  #refreshing: Promise<void> = Promise.resolve();

  constructor(parts: SteeringParts) {
    this.#parts = parts;
  }

  get mode(): Mode {
    if (this.loaded) return this.#hasDrifted ? 'drift' : 'policy';
    return this.#parts.settings.shadow ? 'shadow' : 'untrained';
  }

  get arbitrator(): Arbitrator {
    return this.loaded?.arbitrator ?? this.#parts.untrained;
  }

  get #hasDrifted(): boolean {
    return this.status?.kinds.some(({ alarms, setting }) => alarms > 0 && setting === 0) ?? false;
  }

  /** A bad policy file stops the start. Only in shadow mode may it be yet to come. */
  async start(given: Policy | undefined): Promise<void> {
    const { policyPath, settings } = this.#parts;
    if (policyPath !== undefined) this.#fileStamp = await stampOf(policyPath);
    if (policyPath !== undefined && (this.#fileStamp !== NO_FILE || !settings.shadow)) await this.#load(policyPath);
    else if (given) await this.#adopt(given, given);
    this.status = await this.arbitrator.status();
  }

  /** Takes up a changed policy file, and other replicas' audits. It never rejects. */
  refresh(): Promise<void> {
    return (this.#refreshing = this.#refreshing.then(async () => {
      await this.#reload();
      const hadDrifted = this.#hasDrifted;
      this.status = await this.arbitrator.status();
      if (this.#hasDrifted && !hadDrifted)
        this.#parts.log('Audits found a sudden rise in losses. The premium model serves that work until it is safe.');
    }));
  }

  async #reload(): Promise<void> {
    const { policyPath, log } = this.#parts;
    if (policyPath === undefined) return;
    const stamp = await stampOf(policyPath);
    if (stamp === this.#fileStamp) return;
    this.#fileStamp = stamp;
    try {
      await this.#load(policyPath);
      this.reloadError = undefined;
      log(`Loaded policy ${this.loaded!.id} from ${policyPath}.`);
    } catch (error) {
      this.reloadError = errorMessage(error);
      log(`The policy file was not loaded, and serving goes on as before. ${this.reloadError}`);
    }
  }

  async #load(path: string): Promise<void> {
    const file = await readPolicyFile(path);
    try {
      await this.#adopt(policyFrom(file), file);
    } catch (cause) {
      throw new InputError(`${path}: ${errorMessage(cause)}`, { cause });
    }
  }

  async #adopt(policy: Policy, content: object): Promise<void> {
    const id = hash('sha256', JSON.stringify(content)).slice(0, ID_LENGTH);
    if (id === this.loaded?.id) return;
    const { name, ladder } = policy;
    const arbitrator = await this.#parts.arbitratorFor(policy);
    this.loaded = { id, name, arbitrator, startsAtTop: ladder ? ladder.start === 0 : name === premiumOnlyPolicy.name };
  }
}

// Polling follows what a watcher misses: a file that is yet to come, a swapped link, a network drive.
function stampOf(path: string): Promise<string> {
  return stat(path).then(
    ({ ino, size, ctimeMs }) => `${ino} ${size} ${ctimeMs}`,
    () => NO_FILE,
  );
}
