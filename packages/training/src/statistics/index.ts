export { clopperPearson, pairedBootstrap, type Estimate, type Interval } from './intervals.ts';
export { mcNemar, nonInferiorityPValue, pairedCounts, type PairedCounts } from './paired-tests.ts';
