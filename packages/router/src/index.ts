export { premiumOnlyFile, type LearnedPolicyFile, type PolicyEstimate, type PolicyFile } from './file/policy-file.ts';
export { parsePolicyFile, readPolicyFile } from './file/read.ts';
export { costWeightLabel, loadPolicy, policyFrom, type TrainedPolicy } from './serve/policy.ts';
