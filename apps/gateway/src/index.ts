export type { ArbitratorOptions, Model } from '@daa/spec';
export { scriptedModel } from '@daa/core';
export { startGateway, type Gateway } from './gateway.ts';
export type { GatewayOptions } from './options.ts';
export type { GatewaySettings } from './settings.ts';
export { openRouteStore } from './state/open.ts';
