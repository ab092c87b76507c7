export * from './call.ts';
export * from './model-files.ts';
export * from './serve.ts';
