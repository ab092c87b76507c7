export type { Answer, ArbitratorOptions, Model, ModelRequest } from '@daa/spec';
export { usageOf } from '@daa/spec';
export { startGateway, type Gateway } from './gateway.ts';
export type { GatewayOptions } from './service.ts';
export type { GatewaySettings } from './settings.ts';
