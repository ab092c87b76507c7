import type { Decision, Policy, StepState } from '@daa/spec';
import { votersOf } from '../examine.ts';
import { escalate } from './premium-only.ts';

export function agreementPolicy({ parallel = false }: { parallel?: boolean } = {}): Policy {
  return {
    name: 'agreement',
    decide(state: StepState): Decision {
      const voters = votersOf(state.candidates);
      if (voters.some(({ group }) => group !== voters[0]!.group)) return escalate(state, 'disagreement');
      if (voters.length >= 2)
        return { action: { strategy: 'accept', candidate: voters[0]!.group }, reason: 'agreement' };
      const unasked = [...state.offers.keys()].filter(
        (name) => name !== state.premium && !state.candidates.some(({ model }) => model === name),
      );
      if (voters.length + unasked.length < 2) return escalate(state, 'too-few-votes');
      if (parallel) return { action: { strategy: 'team', models: unasked }, reason: 'probe' };
      return { action: { strategy: 'single', model: unasked[0]! }, reason: 'probe' };
    },
  };
}
