export { costOf, messageOf, ModelError } from '@daa/spec';
export type { Answer, Capabilities, Model, ModelRequest, Price, RecordedQuestion, Usage } from '@daa/spec';
export type { ModelSettings } from './core/settings.ts';
export { lookUpPrice } from './prices.ts';
export { replayModels } from './replay.ts';
