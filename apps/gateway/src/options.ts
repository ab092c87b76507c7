import type { ArbitratorOptions, Encoder } from '@daa/spec';
import type { Environment, GatewaySettings, Log } from './settings.ts';

export interface GatewayOptions extends ArbitratorOptions {
  gateway?: GatewaySettings;
  /** 127.0.0.1 by default. Any address but loopback needs a client key. */
  host?: string;
  /** 8787 by default. 0 takes a free port. */
  port?: number;
  /** A policy file for the route `daa`, which is loaded again whenever it changes. */
  policyPath?: string;
  /** Finds the encoder that a policy names, when `encoder` is not set. The lexical one needs no finding. */
  encoderFor?: (id: string) => Promise<Encoder | undefined>;
  /** Where replicas share their state. */
  redisUrl?: string;
  /** Where the client keys are read from, such as `process.env`. */
  environment?: Environment;
  /** The folder that relative paths in `gateway` start from. */
  folder?: string;
  log?: Log;
  /** Draws the samples. Uniform on [0, 1). */
  random?: () => number;
}
