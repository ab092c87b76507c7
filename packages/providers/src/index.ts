export { costOf, messageOf, ModelError } from '@daa/spec';
export type { Answer, Capabilities, Message, Model, ModelRequest, Price, RecordedQuestion, Usage } from '@daa/spec';
export type { ModelSettings, VendorSettings } from './core/settings.ts';
export { lookUpPrice } from './prices.ts';
export { replayModels } from './replay.ts';
