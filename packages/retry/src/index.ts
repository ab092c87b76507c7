export { InputError, type Verdict } from '@daa/spec';
export * from './retry.ts';
