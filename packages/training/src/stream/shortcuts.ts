// A stream repeats its questions. These parts give the same results as the real ones, and work each out once.
import type { Row } from '@daa/router/fit';
import type { Diversity, Encoder, Policy, Reading, Reply, StepState } from '@daa/spec';

export function readingOnce(diversity: Diversity): Diversity {
  const readings = new WeakMap<Reply, Reading>();
  const read: Diversity['read'] = (reply, request) =>
    readings.get(reply) ?? readings.set(reply, diversity.read(reply, request)).get(reply)!;
  let formatted: Diversity | undefined;
  const withFormat: Diversity['withFormat'] = (format) =>
    (formatted ??= readingOnce(diversity.withFormat?.(format) ?? diversity));
  return Object.create(diversity, { read: { value: read }, withFormat: { value: withFormat } }) as Diversity;
}

/** `current` gives the row that is being served. */
export function encodingOnce({ id, stateSize, embeddingSize }: Encoder, current: () => Row): Encoder {
  return { id, stateSize, embeddingSize, encode: () => Promise.resolve(current().encoding) };
}

/** A learned policy keeps its features by the step's trace, so it is shown the row's own each time. */
export function observingOnce(policy: Policy, current: () => Row): Policy {
  const { ladder } = policy;
  if (!ladder) return policy;
  const withTrace = (state: StepState): StepState =>
    new Proxy(state, { get: (target, key) => (key === 'trace' ? current().trace : target[key as keyof StepState]) });
  const familiar = new Map<Row, boolean>();
  const settings = ladder.settings.map((each) => ({
    ...each,
    decide: (state: StepState) => each.decide(withTrace(state)),
  }));
  const isFamiliar = (): boolean =>
    familiar.get(current()) ?? familiar.set(current(), ladder.isFamiliar?.(current().request) ?? true).get(current())!;
  return { ...policy, ladder: { ...ladder, settings, isFamiliar } };
}
