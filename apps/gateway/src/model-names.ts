import { InputError } from '@daa/spec';
import { Fault } from './http/fault.ts';
import type { Target } from './route.ts';

export const DEFAULT_ROUTE = 'daa';

/** The names that a request may give as its model. */
export class ModelNames {
  /** What `/v1/models` lists. */
  readonly listed: string[];
  readonly #targets: Map<string, Target>;

  constructor(routes: readonly Target[], models: readonly Target[], aliases: Record<string, string>) {
    const clash = models.find((model) => routes.some(({ name }) => name === model.name));
    if (clash) throw new InputError(`models: "${clash.name}" is the name of an arbitrated model; choose another`);
    const own = new Map([...routes, ...models].map((target) => [target.name, target]));
    this.#targets = new Map([...models.toReversed().map((model) => [model.premium.modelId, model] as const), ...own]);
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
