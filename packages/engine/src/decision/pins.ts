import { isDeepStrictEqual } from 'node:util';
import { encoderPinnedAs, InputError, type Encoder, type Policy, type PolicyPins } from '@daa/spec';
import { quoted } from '../options.ts';
import type { Rules } from './rules.ts';

/** A pin that any encoder meets, for a policy that reads only the complexity. */
export const ANY_ENCODER = 'any';
/** A pin that any verifier meets, for a policy that was trained on a recording's own `passedCheck`. */
export const RECORDED_VERIFIER = 'recorded';

/** What a policy that is measured under these rules must pin. */
export function pinsOf({ judge, verifier, irreversibleTools, doubtThreshold }: Rules): PolicyPins {
  return {
    ...(judge && { judge: judge.modelId }),
    guards: {
      ...(verifier && { verifier: verifier.name }),
      irreversibleTools: irreversibleTools.toSorted(),
      doubtThreshold: doubtThreshold === Infinity ? null : doubtThreshold,
    },
  };
}

/** Refuses a policy that cannot run with the arbitrator's parts, and names the difference. */
export function checkPins({ name, pins = {} }: Policy, parts: Rules & { encoder?: Encoder }): void {
  const { premium, pool, encoder, diversity } = parts;
  const differences: string[] = [];
  const compare = (part: string, pinned: string | undefined, actual: string | undefined): void => {
    if (pinned === undefined || pinned === actual) return;
    differences.push(
      `it needs the ${part} "${pinned}", but ${actual === undefined ? 'there is none' : `has "${actual}"`}`,
    );
  };
  compare('premium model', pins.premium, premium.name);
  if (pins.encoder !== ANY_ENCODER || !encoder)
    compare('encoder', pins.encoder, encoder && encoderPinnedAs(pins.encoder, encoder).id);
  compare('diversity measure', pins.diversity, diversity.id);
  const missing = pins.models?.filter((model) => !pool.has(model) && model !== pins.premium) ?? [];
  if (missing.length > 0)
    differences.push(`it needs ${quoted(missing)} in the pool, which holds ${quoted([...pool.keys()])}`);
  if (differences.length > 0) throw new InputError(`The policy "${name}" does not fit: ${differences.join('; ')}`);
}

/** How the rules differ from those that a policy was measured under. It can still run, but its certificate is void. */
export function changesSinceTraining({ pins = {} }: Policy, rules: Rules): string[] {
  const changes: string[] = [];
  const compare = (part: string, pinned: unknown, actual: unknown): void => {
    const show = (value: unknown): string => JSON.stringify(value ?? undefined) ?? 'none';
    if (!isDeepStrictEqual(pinned, actual)) changes.push(`${part} was ${show(pinned)} and is now ${show(actual)}`);
  };
  for (const [name, modelId] of Object.entries(pins.modelIds ?? {})) {
    const model = rules.pool.get(name);
    if (model && model.provider !== 'replay') compare(`the model behind "${name}"`, modelId, model.modelId);
  }
  if (pins.judge !== undefined) compare('the judge', pins.judge, rules.judge?.modelId);
  if (pins.guards) {
    const { verifier, irreversibleTools, doubtThreshold } = pinsOf(rules).guards!;
    if (!verifier || pins.guards.verifier !== RECORDED_VERIFIER)
      compare('the verifier', pins.guards.verifier, verifier);
    compare('irreversibleTools', pins.guards.irreversibleTools, irreversibleTools);
    compare('doubtThreshold', pins.guards.doubtThreshold, doubtThreshold);
  }
  return changes;
}
