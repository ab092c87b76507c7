import { InputError } from '@daa/spec';
import { Fault } from './http/fault.ts';
import type { Target } from './route.ts';

export const DEFAULT_ROUTE = 'daa';
const LONGEST_QUOTE = 200;

/**
 * The names that a request may give as its model. The first that fits wins: an exact alias, a name that the user chose,
 * the longest pattern, a vendor's id. So `claude-*` takes over Claude's own names, and `*` leaves the pool's alone.
 */
export class ModelNames {
  /** What `/v1/models` lists. */
  readonly listed: string[];
  readonly #chosen: Map<string, Target>;
  readonly #patterns: { pattern: string; target: Target }[] = [];
  readonly #vendorIds: Map<string, Target>;

  constructor(routes: readonly Target[], models: readonly Target[], aliases: Record<string, string>) {
    const clash = models.find((model) => routes.some(({ name }) => name === model.name));
    if (clash) throw new InputError(`models: "${clash.name}" is the name of an arbitrated model; choose another`);
    const byName = (targets: Target[]): Map<string, Target> => new Map(targets.map((target) => [target.name, target]));
    const own = byName([...routes, ...models]);
    this.#chosen = byName([...routes, ...models.filter(({ name, premium }) => name !== premium.modelId)]);
    this.#vendorIds = new Map([...models.toReversed().map((model) => [model.premium.modelId, model] as const), ...own]);
    for (const [alias, name] of Object.entries(aliases)) {
      const target = own.get(name);
      if (!target) throw new InputError(`gateway: aliases.${alias}: must be one of ${[...own.keys()].join(', ')}`);
      if (alias.includes('*')) this.#patterns.push({ pattern: alias, target });
      else this.#chosen.set(alias, target);
    }
    this.#patterns.sort((first, second) => second.pattern.length - first.pattern.length);
    this.listed = [...new Set([...own.keys(), ...this.#chosen.keys()])];
  }

  resolve(name: string): Target {
    const target =
      this.#chosen.get(name) ??
      this.#patterns.find(({ pattern }) => matches(pattern, name))?.target ??
      this.#vendorIds.get(name);
    if (target !== undefined) return target;
    const message = `There is no model ${JSON.stringify(name.slice(0, LONGEST_QUOTE))}. Use one of: ${this.listed.join(', ')}.`;
    throw new Fault(404, 'model_not_found', message, 'model');
  }
}

// A regular expression with several stars could take minutes over a long name.
function matches(pattern: string, name: string): boolean {
  const [head = '', ...middle] = pattern.split('*');
  const tail = middle.pop()!;
  let at = head.length;
  for (const part of middle) {
    at = name.indexOf(part, at);
    if (at === -1) return false;
    at += part.length;
  }
  return name.startsWith(head) && name.endsWith(tail) && at + tail.length <= name.length;
}
