export * from './scripted-model.ts';
export * from './check-encoder.ts';
export * from './check-task.ts';
export * from './check-env.ts';
export * from './check-model.ts';
