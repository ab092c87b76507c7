import { DaaError } from '@daa/io/errors';
import type { Usage } from './cost.ts';

export { DaaError, errorMessage, importOptional, InputError, type ErrorCode } from '@daa/io/errors';

export type ModelFault =
  | 'auth'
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
}

export class ModelError extends DaaError {
  override name = 'ModelError';
  readonly model: string;
  readonly fault: ModelFault;
  readonly status: number | undefined;
  readonly usage: Usage | undefined;

  constructor(message: string, { model, fault, status, usage, ...options }: ModelErrorDetails) {
    super('model-failed', `${model}: ${message}`, options);
    this.model = model;
    this.fault = fault;
    this.status = status;
    this.usage = usage;
  }
}
