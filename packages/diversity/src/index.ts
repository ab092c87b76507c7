export type { Agreement, Diversity, Reading, Reply } from '@daa/spec';
export { createDiversity, type DiversityOptions, type Extractor } from './diversity.ts';
export { jensenShannon } from './jensen-shannon.ts';
