export type { Agreement, AnswerFormat, Diversity, LikenessSignal, Reading, Reply, ToolSettings } from '@daa/spec';
export { codingAgentTools } from './coding-agent-tools.ts';
export { createDiversity, diversityWith, type DiversityOptions, type Extractor } from './diversity.ts';
export { concludesWith, givesExpected } from './expected.ts';
export { comparabilityNote, inferAnswerFormat } from './infer-format.ts';
export { gradedDivergence, jensenShannon } from './jensen-shannon.ts';
export { likeness, profileOf, signalsOf, type Profile } from './likeness/likeness.ts';
