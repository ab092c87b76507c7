export { createRandom } from '@daa/spec';
export type { Env, EnvObservation, EnvStep, Random } from '@daa/spec';
export type { Mask } from './distribution.ts';
export { createNetwork, type Network } from './network.ts';
export { networkSchema, type NetworkWeights } from './weights.ts';
