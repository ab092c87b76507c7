import { DaaError } from '@daa/io/errors';
import type { Usage } from './cost.ts';

export { DaaError, errorMessage, importOptional, InputError, type ErrorCode } from '@daa/io/errors';

export type ModelFault =
  | 'auth'
  | 'no-credit'
  | 'rate-limit'
  | 'server'
  | 'network'
  | 'timeout'
  | 'aborted'
  | 'cut-stream'
  | 'context-overflow'
  | 'bad-request';

export interface ModelErrorDetails extends ErrorOptions {
  model: string;
  fault: ModelFault;
  status?: number;
  /** An estimate of what the vendor bills for the failed call. Left out when the call was turned away unbilled. */
  usage?: Usage;
  /** Set when `usage` is the vendor's own final count, and so no output went unseen. */
  usageIsReported?: boolean;
  /** How long the vendor asked to be left alone. */
  retryAfterMs?: number;
}

export class ModelError extends DaaError {
  override name = 'ModelError';
  readonly model: string;
  readonly fault: ModelFault;
  readonly status: number | undefined;
  readonly usage: Usage | undefined;
  readonly usageIsReported: boolean;
  readonly retryAfterMs: number | undefined;

  constructor(message: string, details: ModelErrorDetails) {
    const { model, fault, status, usage, usageIsReported = false, retryAfterMs, ...options } = details;
    super('model-failed', `${model}: ${message}`, options);
    this.model = model;
    this.fault = fault;
    this.status = status;
    this.usage = usage;
    this.usageIsReported = usageIsReported;
    this.retryAfterMs = retryAfterMs;
  }
}
