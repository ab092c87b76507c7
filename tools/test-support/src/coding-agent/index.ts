export { cachedVendor } from './cached-vendor.ts';
export { playCodingAgent, type AgentRun, type AgentVendor } from './play.ts';
export { isRight, placeOf, replyOf, STEPS, TOOL_SETTINGS } from './work.ts';
