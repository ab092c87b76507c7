export * from './belief.ts';
export * from './choice.ts';
export * from './forecast.ts';
export * from './maths.ts';
export * from './observe.ts';
export * from './plan.ts';
export * from './policy-file.ts';
export * from './policy.ts';
