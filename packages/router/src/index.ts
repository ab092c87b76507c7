export { loadPolicy, policyFrom, readPolicyFile } from './policy.ts';
export { premiumOnlyFile, type LearnedPolicyFile, type PolicyEstimate, type PolicyFile } from './policy-file.ts';
