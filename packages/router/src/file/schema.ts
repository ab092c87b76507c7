import { networkSchema } from '@daa/policy-ppo';
import { answerFormatSchema } from '@daa/spec/files';
import { z } from 'zod';
import { FEATURE_VERSION } from '../features/observe.ts';
import { MODEL_MEASURES, POOL_MEASURES } from '../forecast/predict.ts';
import { POLICY_FORMAT, type PolicyFile } from './policy-file.ts';

const MAX_MEMBERS = 16;
export const numbers = z.array(z.number());
export const index = z.int().nonnegative();
const names = z.array(z.string());
const share = z.number().min(0).max(1);
const amount = z.number().nonnegative();
const estimator = z.object({ weights: numbers, bias: z.number(), least: z.number(), most: z.number() });

export const forecasterSchema = z.object({
  pool: z.record(z.enum(POOL_MEASURES), estimator),
  models: z.array(z.record(z.enum(MODEL_MEASURES), estimator)),
});

const estimateSchema = z.object({
  questions: index,
  accuracy: share,
  costUsd: amount,
  premium: z.object({ accuracy: share, costUsd: amount }),
  lost: share,
  won: share,
  calls: z.array(z.object({ model: z.string(), perQuestion: amount })),
});

const planSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('lookahead'),
    costWeight: amount,
    probes: z.record(z.string().regex(/^\d+$/), z.array(z.object({ member: index, value: numbers }))),
    followsNetwork: z.boolean().optional(),
  }),
  z.object({
    kind: z.literal('cascade'),
    costWeight: amount,
    voters: z.array(index),
    quorum: z.int().positive(),
    fallback: index,
  }),
  z.object({ kind: z.literal('prompt-router'), costWeight: amount, choices: z.array(index) }),
]);

const pinsSchema = z.object({
  premium: z.string(),
  models: names,
  modelIds: z.record(z.string(), z.string()).optional(),
  encoder: z.string().optional(),
  diversity: z.string(),
  answerFormat: answerFormatSchema.optional(),
  judge: z.string().optional(),
  guards: z
    .object({ verifier: z.string().optional(), irreversibleTools: names, doubtThreshold: amount.nullable() })
    .optional(),
  features: z.literal(FEATURE_VERSION, {
    error: ({ input }) =>
      `the policy was fitted to version ${String(input)} of the features, but this release has version ${FEATURE_VERSION}; train it again`,
  }),
});

const predictorsSchema = z.object({
  forecaster: forecasterSchema,
  scorer: z.object({ weights: numbers, tokenWeights: numbers }),
  check: z
    .object({
      catches: share,
      falseAlarms: share,
      cost: amount,
      passed: z.object({ intercept: z.number(), slope: z.number() }),
    })
    .optional(),
  affinity: z.object({ signals: names, weights: numbers }),
  belief: numbers,
  escalation: z.object({ rescues: numbers, confirms: numbers, cost: numbers }),
});

export const headSchema = z.looseObject({
  format: z.literal(POLICY_FORMAT.format, 'expected "daa-policy"; this is not a file written by `daa train`'),
  version: z.literal([1, POLICY_FORMAT.version], `this release reads versions 1 and ${POLICY_FORMAT.version} only`),
});

const commonSchema = z.object({
  format: z.literal(POLICY_FORMAT.format),
  version: z.literal(POLICY_FORMAT.version),
  note: z.string().optional(),
  estimate: estimateSchema.optional(),
  certificate: z
    .looseObject({
      maxLoss: share,
      confidence: share,
      questions: index,
      gradedBy: z.enum(['labels', 'premium-agreement']),
      maxDisagreement: share,
      heldOut: z.object({ accuracyGap: z.number(), costShare: z.number() }).optional(),
    })
    .optional(),
});

export const fileSchema: z.ZodType<PolicyFile> = z.discriminatedUnion('kind', [
  commonSchema.extend({ kind: z.literal('premium-only'), pins: z.object({ premium: z.string() }) }),
  commonSchema.extend({
    kind: z.literal('learned'),
    pins: pinsSchema,
    team: names.min(1),
    meanCalls: z.array(
      z.object({
        inputTokens: amount,
        cachedInputTokens: amount.optional(),
        cacheWriteTokens: amount.optional(),
        outputTokens: amount,
        costUsd: amount,
      }),
    ),
    members: z.array(index).min(1).max(MAX_MEMBERS),
    comparesAnswers: z.boolean(),
    answerKinds: names,
    predictors: predictorsSchema,
    network: networkSchema.optional(),
    settings: z.array(z.object({ plan: planSchema, estimate: estimateSchema })),
    start: index.nullable(),
    premiumShare: share.optional(),
    familiarity: z
      .object({ vocabulary: z.base64(), common: z.array(index), leastKnown: share, leastCommon: share })
      .optional(),
    trainedOn: z.base64().optional(),
  }),
]);
