export { codingAgentTools, createDiversity } from '@daa/diversity';
export { createEncoder } from '@daa/encoder';
export {
  agreementPolicy,
  codeVerifier,
  commandVerifier,
  decisionLog,
  fileStore,
  hybridPolicy,
  judgeVerifier,
  memoryBudget,
  memoryWarmth,
  openAutopilot,
  paperPolicy,
  premiumOnlyPolicy,
  redisStore,
  schemaVerifier,
  verifyPolicy,
} from '@daa/engine';
export { loadPolicy, policyFrom } from '@daa/router';
export { arbitrateRun, loadRunPolicy } from '@daa/router/runs';
export type { ArbitratedRun, ArbitrateRunOptions, CheckResult, RunAttempt, RunPolicy } from '@daa/router/runs';
export { DaaError, InputError, ModelError } from '@daa/spec';
export type {
  Answer,
  AnswerFormat,
  Arbitrator,
  ArbitratorOptions,
  AutopilotStatus,
  AutopilotStore,
  Budget,
  Decision,
  DecisionRecord,
  Delta,
  Escalation,
  LikenessSignal,
  Message,
  Model,
  ModelRequest,
  Policy,
  Review,
  Run,
  RunOptions,
  StepOptions,
  StepResult,
  StepState,
  Tool,
  ToolCall,
  ToolSettings,
  Verdict,
  Verifier,
} from '@daa/spec';
export { scriptedModel } from '@daa/spec/testing';
export { createArbitrator } from './arbitrator.ts';
