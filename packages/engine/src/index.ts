export { memoryBudget } from './cost/budget.ts';
export { memoryWarmth } from './cost/warmth.ts';
export { decisionLog } from './decision-log.ts';
export { createEngine } from './engine.ts';
export { examine } from './examine.ts';
export { loadPolicy, policyFrom, readPolicyFile } from './learned/policy.ts';
export {
  premiumOnlyFile,
  type LearnedPolicyFile,
  type PolicyEstimate,
  type PolicyFile,
} from './learned/policy-file.ts';
export { agreementPolicy } from './policies/agreement.ts';
export { hybridPolicy, verifyPolicy } from './policies/fixed.ts';
export { paperPolicy } from './policies/paper.ts';
export { premiumOnlyPolicy } from './policies/premium-only.ts';
export type { EngineOptions } from './setup.ts';
export { modelExecutor, type Executor } from './step/executor.ts';
export { codeVerifier, judgeVerifier, schemaVerifier } from './verifiers.ts';
export type { Arbitrator, Diversity, Encoder, Model, Policy, Verifier } from '@daa/spec';
export { scriptedModel } from '@daa/spec/testing';
