export { createDiversity } from '@daa/diversity';
export { createEncoder } from '@daa/encoder';
export {
  agreementPolicy,
  codeVerifier,
  decisionLog,
  hybridPolicy,
  judgeVerifier,
  memoryBudget,
  memoryWarmth,
  paperPolicy,
  premiumOnlyPolicy,
  schemaVerifier,
  verifyPolicy,
} from '@daa/engine';
export { loadPolicy, policyFrom } from '@daa/router';
export { DaaError, InputError, ModelError } from '@daa/spec';
export type {
  Answer,
  Arbitrator,
  ArbitratorOptions,
  Budget,
  Decision,
  DecisionRecord,
  Delta,
  Escalation,
  Message,
  Model,
  ModelRequest,
  Policy,
  Run,
  RunOptions,
  StepOptions,
  StepResult,
  StepState,
  Tool,
  ToolCall,
  Verdict,
  Verifier,
} from '@daa/spec';
export { scriptedModel } from '@daa/spec/testing';
export { createArbitrator } from './arbitrator.ts';
