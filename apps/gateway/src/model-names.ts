import { InputError, type Model } from '@daa/spec';
import { Fault } from './http/fault.ts';

export const ARBITRATED = 'daa';

type Target = Model | typeof ARBITRATED;

/** The names that a request may give as its model. */
export class ModelNames {
  /** What `/v1/models` lists. */
  readonly listed: string[];
  readonly #targets: Map<string, Target>;

  constructor(pool: readonly Model[], aliases: Record<string, string>) {
    if (pool.some(({ name }) => name === ARBITRATED))
      throw new InputError(`models: "${ARBITRATED}" is the name of the arbitrated model; choose another`);
    const own = new Map<string, Target>([
      [ARBITRATED, ARBITRATED],
      ...pool.map((model) => [model.name, model] as const),
    ]);
    this.#targets = new Map([...pool.toReversed().map((model) => [model.modelId, model] as const), ...own]);
    for (const [alias, name] of Object.entries(aliases)) {
      const target = own.get(name);
      if (!target) throw new InputError(`gateway: aliases.${alias}: must be one of ${[...own.keys()].join(', ')}`);
      this.#targets.set(alias, target);
    }
    this.listed = [...new Set([...own.keys(), ...Object.keys(aliases)])];
  }

  resolve(name: string): Target {
    const target = this.#targets.get(name);
    if (target !== undefined) return target;
    const message = `There is no model ${JSON.stringify(name.slice(0, 200))}. Use one of: ${this.listed.join(', ')}.`;
    throw new Fault(404, 'model_not_found', message, 'model');
  }
}
