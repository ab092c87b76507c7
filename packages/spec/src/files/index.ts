export * from './conversation-schema.ts';
export * from './recording-file.ts';
export { writeAtomically, writeJsonLines } from '@daa/io';
