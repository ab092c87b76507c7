export * from './database.ts';
export * from './journal.ts';
export * from './lock.ts';
export * from './read.ts';
export * from './user-code.ts';
export * from './validate.ts';
export * from './write.ts';
export * from './run-command.ts';
