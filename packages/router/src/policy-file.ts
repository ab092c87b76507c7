import { validate } from '@daa/io';
import type { Certificate } from '@daa/spec';
import { networkSchema, type NetworkWeights } from '@daa/policy-ppo';
import { z } from 'zod';
import { checkContents } from './check-contents.ts';
import { MODEL_MEASURES, POOL_MEASURES, type Forecaster } from './forecast.ts';
import { FEATURE_VERSION } from './observe.ts';
import type { Plan } from './plan.ts';
import type { PremiumModel } from './situation.ts';

export const POLICY_FORMAT = { format: 'daa-policy', version: 1 } as const;

/** How the policy did on its own training questions, each judged by models fitted without it. */
export interface PolicyEstimate {
  questions: number;
  accuracy: number;
  costUsd: number;
  premium: { accuracy: number; costUsd: number };
  /** The shares of questions that it got wrong and the premium model right, and the reverse. */
  lost: number;
  won: number;
  /** Mean calls a question, for each model of the team. */
  calls: { model: string; perQuestion: number }[];
}

interface CommonFields {
  format: typeof POLICY_FORMAT.format;
  version: typeof POLICY_FORMAT.version;
  /** Why training chose this policy, in plain words. */
  note?: string;
  estimate?: PolicyEstimate;
  certificate?: Certificate;
}

export interface PremiumOnlyPolicyFile extends CommonFields {
  kind: 'premium-only';
  pins: { premium: string };
}

export interface LearnedPolicyFile extends CommonFields {
  kind: 'learned';
  pins: {
    premium: string;
    /** The models that it can ask, the premium one first. */
    models: string[];
    encoder?: string;
    diversity: string;
    features: number;
    actions: string[];
  };
  estimate: PolicyEstimate;
  /** The share of steps that go straight to the premium model, where certification needed that to meet its bound. */
  premiumShare?: number;
  /** The models that it was fitted with, the premium one first. */
  team: string[];
  /** False only in an ablation, where no answer is compared with another. */
  comparesAnswers: boolean;
  /** The kinds of answer that training saw. Any other sends the step to the premium model. */
  answerKinds: string[];
  forecaster: Forecaster;
  scorer: number[];
  /** Empty where the tokens did not validate. */
  tokenWeights: number[];
  believer: number[];
  premiumModel: PremiumModel;
  plan: Plan;
  /** Present where PPO validated better than the plan that it started from. */
  network?: NetworkWeights;
}

export type PolicyFile = PremiumOnlyPolicyFile | LearnedPolicyFile;

export function premiumOnlyFile(premium: string): PremiumOnlyPolicyFile {
  return { ...POLICY_FORMAT, kind: 'premium-only', pins: { premium } };
}

const MAX_SEATS = 16;
const numbers = z.array(z.number());
const index = z.int().nonnegative();
const share = z.number().min(0).max(1);
const amount = z.number().nonnegative();
const estimator = z.object({ weights: numbers, bias: z.number(), least: z.number(), most: z.number() });

const estimateSchema = z.object({
  questions: index,
  accuracy: share,
  costUsd: amount,
  premium: z.object({ accuracy: share, costUsd: amount }),
  lost: share,
  won: share,
  calls: z.array(z.object({ model: z.string(), perQuestion: amount })),
});

const headSchema = z.object({
  format: z.literal(POLICY_FORMAT.format, 'expected "daa-policy"; this is not a file written by `daa train`'),
  version: z.literal(POLICY_FORMAT.version, `this release reads version ${POLICY_FORMAT.version} only`),
});

const commonSchema = headSchema.extend({
  note: z.string().optional(),
  estimate: estimateSchema.optional(),
  certificate: z
    .looseObject({
      maxLoss: share,
      confidence: share,
      questions: index,
      gradedBy: z.enum(['labels', 'premium-agreement']),
      maxDisagreement: share,
    })
    .optional(),
});

const fileSchema: z.ZodType<PolicyFile> = z.discriminatedUnion('kind', [
  commonSchema.extend({ kind: z.literal('premium-only'), pins: z.object({ premium: z.string() }) }),
  commonSchema.extend({
    kind: z.literal('learned'),
    pins: z.object({
      premium: z.string(),
      models: z.array(z.string()),
      encoder: z.string().optional(),
      diversity: z.string(),
      features: z.literal(FEATURE_VERSION, {
        error: ({ input }) =>
          `the policy was fitted to version ${String(input)} of the features, but this release has version ${FEATURE_VERSION}; train it again`,
      }),
      actions: z.array(z.string()),
    }),
    estimate: estimateSchema,
    premiumShare: share.optional(),
    team: z.array(z.string()).min(1),
    comparesAnswers: z.boolean(),
    answerKinds: z.array(z.string()),
    forecaster: z.object({
      pool: z.record(z.enum(POOL_MEASURES), estimator),
      models: z.array(z.record(z.enum(MODEL_MEASURES), estimator)),
    }),
    scorer: numbers,
    tokenWeights: numbers,
    believer: numbers,
    premiumModel: z.object({ rescues: numbers, confirms: numbers, cost: numbers }),
    plan: z.object({
      costWeight: amount,
      seats: z.array(index).min(1).max(MAX_SEATS),
      nodes: z.array(z.object({ asked: index, probes: z.array(z.object({ seat: index, worth: numbers })) })),
    }),
    network: networkSchema.optional(),
  }),
]);

/** Checks a policy file's shape, and its pins against its own contents. `place` names it in errors. */
export function parsePolicyFile(value: unknown, place: string): PolicyFile {
  validate(headSchema, value, place);
  const file = validate(fileSchema, value, place);
  if (file.kind === 'learned') checkContents(file, place);
  return file;
}
