import { InputError, type Model } from '@daa/spec';
import { Fault } from './http/fault.ts';

export const ARBITRATED = 'daa';

/** The names that a request may give as its model. */
export class ModelNames {
  /** What `/v1/models` lists. */
  readonly listed: string[];
  readonly #targets: Map<string, string>;

  constructor(pool: readonly Model[], aliases: Record<string, string>) {
    const names = pool.map(({ name }) => name);
    if (names.includes(ARBITRATED))
      throw new InputError(`models: "${ARBITRATED}" is the name of the arbitrated model; choose another`);
    const own = [ARBITRATED, ...names];
    for (const [alias, target] of Object.entries(aliases)) {
      if (!own.includes(target)) throw new InputError(`gateway: aliases.${alias}: must be one of ${own.join(', ')}`);
    }
    this.listed = [...new Set([...own, ...Object.keys(aliases)])];
    this.#targets = new Map([
      ...pool.toReversed().map(({ modelId, name }) => [modelId, name] as const),
      ...own.map((name) => [name, name] as const),
      ...Object.entries(aliases),
    ]);
  }

  /** `daa`, or a pool model's name. */
  resolve(name: string): string {
    const target = this.#targets.get(name);
    if (target !== undefined) return target;
    const message = `There is no model ${JSON.stringify(name.slice(0, 200))}. Use one of: ${this.listed.join(', ')}.`;
    throw new Fault(404, 'model_not_found', message, 'model');
  }
}
