import { validate } from '@daa/io';
import { z } from 'zod';
import { NO_AFFINITY, type AffinityModel } from '../affinity/predict.ts';
import { FEATURE_VERSION } from '../features/observe.ts';
import { POLICY_FORMAT } from './policy-file.ts';
import { forecasterSchema, index, numbers } from './schema.ts';

/** What the migration reads. The rest is checked afterwards, as version 2. */
const learnedSchema = z.looseObject({
  pins: z.looseObject({ diversity: z.string(), features: z.literal(1) }),
  answerKinds: z.array(z.string()),
  forecaster: forecasterSchema,
  scorer: numbers,
  tokenWeights: numbers,
  believer: numbers,
  premiumModel: z.object({ rescues: numbers, confirms: numbers, cost: numbers }),
  plan: z.object({
    costWeight: z.number(),
    seats: z.array(index),
    nodes: z.array(z.object({ asked: index, probes: z.array(z.object({ seat: index, worth: numbers })) })),
  }),
});

/** Features that version 2 added, which get a weight of 0. The belief's come before those of each model. */
const ADDED = { beliefAt: 31, belief: [0, 0, 0, 0, 0], escalation: [0, 0, 0] };
/** Version 1 kept no token counts, so a new price is weighed as if every model read and wrote this much. */
const ASSUMED_TOKENS = 300;

const RULES = { before: /^rules-1(?=\+|$)/, now: 'rules-2' };
const CERTAIN = 30;
const UPGRADE_NOTE =
  'NOT CERTIFIED: the policy is from a release that compared answers by other rules, so its decisions may differ. It still serves. To certify it, run `daa train` again.';

/** Version 1 took an equal final answer, or the same calls in any order, for agreement. Two signals now show those. */
const EQUAL_IN_EFFECT: AffinityModel = {
  signals: ['finalAnswer', 'newWords', 'code', 'sql', 'toolArguments'],
  weights: [-CERTAIN, 0, ...[1, 0, 0, 0, 1].flatMap((counts) => [0, 0, 0, 2 * CERTAIN * counts])],
};

/** A version 1 file held one plan, which becomes a ladder of one setting. Its certificate was for other decisions. */
export function fromVersion1(file: Record<string, unknown>, place: string): unknown {
  if (file.kind !== 'learned') return { ...file, ...POLICY_FORMAT };
  const { pins, answerKinds, forecaster, scorer, tokenWeights, believer, premiumModel, plan, ...rest } = validate(
    learnedSchema,
    file,
    place,
  );
  const probes = plan.nodes.map(
    ({ asked, probes }) => [asked, probes.map(({ seat, worth }) => ({ member: seat, value: worth }))] as const,
  );
  return {
    ...rest,
    ...POLICY_FORMAT,
    note: UPGRADE_NOTE,
    certificate: undefined,
    pins: { ...pins, diversity: pins.diversity.replace(RULES.before, RULES.now), features: FEATURE_VERSION },
    // An answer may now be found in what was prose.
    answerKinds: answerKinds.includes('prose') ? [...new Set([...answerKinds, 'final'])] : answerKinds,
    members: plan.seats,
    meanCalls: forecaster.models.map(({ logCost }) => ({
      inputTokens: ASSUMED_TOKENS,
      outputTokens: ASSUMED_TOKENS,
      costUsd: Math.exp((logCost.least + logCost.most) / 2),
    })),
    predictors: {
      forecaster,
      scorer: { weights: scorer, tokenWeights },
      affinity: RULES.before.test(pins.diversity) ? EQUAL_IN_EFFECT : NO_AFFINITY,
      belief: believer.toSpliced(ADDED.beliefAt, 0, ...ADDED.belief),
      escalation: {
        rescues: [...premiumModel.rescues, ...ADDED.escalation],
        confirms: [...premiumModel.confirms, ...ADDED.escalation],
        cost: premiumModel.cost,
      },
    },
    settings: [
      {
        plan: {
          kind: 'lookahead',
          costWeight: plan.costWeight,
          probes: Object.fromEntries(probes),
          followsNetwork: rest.network !== undefined,
        },
        estimate: rest.estimate,
      },
    ],
    start: 0,
  };
}
