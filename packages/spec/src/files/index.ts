export * from './conversation-schema.ts';
export * from './read.ts';
export * from './recording-file.ts';
export * from './user-code.ts';
export * from './validate.ts';
export * from './write.ts';
