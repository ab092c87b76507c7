import type { NetworkWeights } from '@daa/policy-ppo';
import type { Certificate, PolicyPins, RecordedSample } from '@daa/spec';
import type { Familiarity } from '../familiarity/predict.ts';
import type { Plan } from '../plan/predict.ts';
import type { Predictors } from '../predictors.ts';

export const POLICY_FORMAT = { format: 'daa-policy', version: 2 } as const;

/** How a plan did on its own training questions, each judged by predictors that were fitted without it. */
export interface PolicyEstimate {
  questions: number;
  accuracy: number;
  /** Of every call, a judge's, a verifier's and a review's included. */
  costUsd: number;
  premium: { accuracy: number; costUsd: number };
  /** The shares of questions that it got wrong and the premium model right, and the reverse. */
  lost: number;
  won: number;
  /** Mean answers a question, for each model of the team. */
  calls: { model: string; perQuestion: number }[];
}

/** A model's mean call in training, from which a new price can be worked out. */
export type MeanCall = Pick<
  RecordedSample,
  'inputTokens' | 'cachedInputTokens' | 'cacheWriteTokens' | 'outputTokens' | 'costUsd'
>;

/** All that serving needs besides a plan. */
export interface Router {
  pins: PolicyPins & { premium: string; models: string[]; diversity: string; features: number };
  /** The models that it was fitted with, the premium one first. */
  team: string[];
  meanCalls: MeanCall[];
  /** For each member, its model's place in the team. Member 0 is the premium model, and a repeat is a further sample. */
  members: number[];
  /** False only in an ablation, where no answer is compared with another. */
  comparesAnswers: boolean;
  /** The kinds of answer that training saw. Any other sends the step to the premium model. */
  answerKinds: string[];
  predictors: Predictors;
  /** Present where some plan follows it. */
  network?: NetworkWeights;
}

export interface StoredSetting {
  plan: Plan;
  estimate: PolicyEstimate;
}

interface CommonFields {
  format: typeof POLICY_FORMAT.format;
  version: typeof POLICY_FORMAT.version;
  /** Why training chose this policy, in plain words. */
  note?: string;
  /** Of the setting that it starts on. */
  estimate?: PolicyEstimate;
  certificate?: Certificate;
}

export interface PremiumOnlyPolicyFile extends CommonFields {
  kind: 'premium-only';
  pins: { premium: string };
}

export interface LearnedPolicyFile extends CommonFields, Router {
  kind: 'learned';
  /** One for each cost weight. */
  settings: StoredSetting[];
  /** The place in `settings` of the one to start on, or null for the premium model alone. */
  start: number | null;
  /** The share of steps that go straight to the premium model at the start, where the bound needed that. */
  premiumShare?: number;
  familiarity?: Familiarity;
  /** Short hashes of the training questions, in base 64, by which an evaluation knows them again. */
  trainedOn?: string;
}

export type PolicyFile = PremiumOnlyPolicyFile | LearnedPolicyFile;

export function premiumOnlyFile(premium: string): PremiumOnlyPolicyFile {
  return { ...POLICY_FORMAT, kind: 'premium-only', pins: { premium } };
}
