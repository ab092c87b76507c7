import { validate } from '@daa/io';
import { z } from 'zod';
import { FEATURE_VERSION } from '../features/observe.ts';
import { POLICY_FORMAT } from './policy-file.ts';
import { forecasterSchema, index, numbers } from './schema.ts';

/** What the migration reads. The rest is checked afterwards, as version 2. */
const learnedSchema = z.looseObject({
  pins: z.looseObject({ diversity: z.string(), features: z.literal(1) }),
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
const ADDED = { beliefAt: 31, belief: [0, 0, 0, 0], escalation: [0, 0] };
/** Version 1 kept no token counts, so a new price is weighed as if every model read and wrote this much. */
const ASSUMED_TOKENS = 300;

/** A version 1 file held one plan, which becomes a ladder of one setting. */
export function fromVersion1(file: Record<string, unknown>, place: string): unknown {
  if (file.kind !== 'learned') return { ...file, ...POLICY_FORMAT };
  const { pins, forecaster, scorer, tokenWeights, believer, premiumModel, plan, ...rest } = validate(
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
    pins: { ...pins, features: FEATURE_VERSION },
    members: plan.seats,
    meanCalls: forecaster.models.map(({ logCost }) => ({
      inputTokens: ASSUMED_TOKENS,
      outputTokens: ASSUMED_TOKENS,
      costUsd: Math.exp((logCost.least + logCost.most) / 2),
    })),
    predictors: {
      forecaster,
      scorer: { weights: scorer, tokenWeights },
      affinity: [],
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
