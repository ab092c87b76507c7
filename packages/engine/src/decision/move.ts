import type { Action, DaaError } from '@daa/spec';
import type { Prompt } from '../cost/prompt.ts';
import type { Answered, StepCandidate } from './examine.ts';

/** What has been settled about a step, so that the policy is not asked again. */
export type Course =
  | { to: 'serve'; candidate: Answered; reason: string }
  | { to: 'premium'; reason: string; likeliest?: StepCandidate }
  | { to: 'hybrid'; reason: string };

export type StrategyAction = Exclude<Action, { strategy: 'accept' }>;

/** A call whose answer ends the step, unless a guard objects to it. */
export interface PremiumMove {
  kind: 'premium';
  purpose: 'answer' | 'review' | 'retry';
  prompt: Prompt;
  reason: string;
}

/** Something for a driver to carry out. Without a `then`, the policy decides what follows. */
export type Work = { then?: Course; warning?: string } & (
  | { kind: 'strategy'; action: StrategyAction; reason: string }
  | PremiumMove
  | { kind: 'judge'; candidate: Answered; rival: Answered; prompt: Prompt }
  | { kind: 'person'; reason: string }
);

export interface Acceptance {
  kind: 'accept';
  candidate: Answered;
  reason: string;
  /** Nothing confirmed the answer. */
  bestEffort?: boolean;
}

type Ending = { warning?: string } & (Acceptance | { kind: 'fail'; error: DaaError });

export type Move = Work | Ending;
