export * from './arbitrate.ts';
export { runDecider } from './decide.ts';
export { ladderPolicy, loadRunPolicy, type Rung, type RunPolicy } from './policy-file.ts';
export type { GiveUpReason, RunDecision, RunState, SeenAttempt } from './state.ts';
