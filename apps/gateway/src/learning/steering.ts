import { hash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { policyFrom, readPolicyFile } from '@daa/router';
import { errorMessage, InputError, type Arbitrator, type Policy } from '@daa/spec';
import type { Log, Settings } from '../settings.ts';
import type { Account, Ledger } from '../state/stores.ts';
import { DriftTest } from './drift-test.ts';

export const MODES = ['untrained', 'policy', 'shadow', 'drift'] as const;
/** In `shadow` and `drift` the premium model serves every request. */
export type Mode = (typeof MODES)[number];

export interface LoadedPolicy {
  /** A digest of its content. */
  id: string;
  name: string;
  arbitrator: Arbitrator;
  /** Present when the policy has a certificate. */
  drift: DriftTest | undefined;
}

interface SteeringParts {
  settings: Settings;
  ledger: Ledger;
  log: Log;
  policyPath: string | undefined;
  /** Rejects if the policy does not fit the pool. */
  arbitratorFor(policy: Policy): Promise<Arbitrator>;
}

const ID_LENGTH = 12;
const NO_FILE = 'none';

/** Decides what serves the model `daa`. It follows the policy file, and sets aside a policy whose bound is broken. */
export class Steering {
  loaded: LoadedPolicy | undefined;
  /** Why the policy file, as it now is, was not loaded. */
  reloadError: string | undefined;
  readonly #parts: SteeringParts;
  #fileStamp: string | undefined;
  #refreshing: Promise<void> = Promise.resolve();

  constructor(parts: SteeringParts) {
    this.#parts = parts;
  }

  get mode(): Mode {
    if (this.loaded) return this.loaded.drift?.broken ? 'drift' : 'policy';
    return this.#parts.settings.shadow ? 'shadow' : 'untrained';
  }

  /** A bad policy file stops the start. Only in shadow mode may it be yet to come. */
  async start(given: Policy | undefined): Promise<void> {
    const { policyPath, settings } = this.#parts;
    if (policyPath !== undefined) this.#fileStamp = await stampOf(policyPath);
    if (policyPath !== undefined && (this.#fileStamp !== NO_FILE || !settings.shadow)) await this.#load(policyPath);
    else if (given) await this.#adopt(given, given);
  }

  /** Takes up a changed policy file, and other replicas' alarms. It never rejects. */
  refresh(): Promise<void> {
    return (this.#refreshing = this.#refreshing.then(async () => {
      await this.#reload();
      if (this.loaded) await this.#shareAlarm(this.loaded);
    }));
  }

  async audited(loaded: LoadedPolicy, disagrees: boolean): Promise<void> {
    const { drift } = loaded;
    if (!drift || drift.broken) return;
    drift.observe(disagrees);
    if (!drift.broken) return;
    this.#sayBroken(
      loaded,
      `${drift.disagreements} of ${drift.audits} audited answers differed from the premium model's`,
    );
    await this.#shareAlarm(loaded);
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
    const { name, certificate } = policy;
    const drift = certificate && new DriftTest(certificate.maxDisagreement, this.#parts.settings.audit.falseAlarmRate);
    const loaded = { id, name, arbitrator: await this.#parts.arbitratorFor(policy), drift };
    await this.#shareAlarm(loaded);
    this.loaded = loaded;
  }

  /** An alarm is an entry in the ledger, so that it outlasts a restart and reaches every replica. */
  async #shareAlarm(loaded: LoadedPolicy): Promise<void> {
    const { ledger } = this.#parts;
    const { drift, id } = loaded;
    if (!drift) return;
    const alarm: Account[] = [{ name: `alarm:${id}`, limit: 1 }];
    try {
      const raised = (await ledger.balances(alarm))[0]!.total;
      if (drift.broken && !raised) await ledger.hold(alarm, 1);
      if (raised && !drift.broken) {
        drift.broken = true;
        this.#sayBroken(loaded, 'earlier audits, or those of another replica, found so');
      }
    } catch {
      // The next refresh tries again.
    }
  }

  #sayBroken({ id }: LoadedPolicy, evidence: string): void {
    this.#parts.log(
      `Policy ${id} has broken its certified bound: ${evidence}. The premium model serves until a new policy is loaded.`,
    );
  }
}

// Polling follows what a watcher misses: a file that is yet to come, a swapped link, a network drive.
function stampOf(path: string): Promise<string> {
  return stat(path).then(
    ({ ino, size, ctimeMs }) => `${ino} ${size} ${ctimeMs}`,
    () => NO_FILE,
  );
}
