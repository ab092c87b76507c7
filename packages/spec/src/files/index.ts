export * from './agreement-schema.ts';
export * from './conversation-schema.ts';
export * from './recording-file.ts';
export * from './shared-text.ts';
export { writeAtomically, writeJsonLines } from '@daa/io';
export * from './run-recording-file.ts';
