import { DaaError, ModelError, type ErrorCode, type ModelFault } from '@daa/spec';

/** A failure as a client is told of it. Each protocol wraps it in its own error shape. */
export class Fault extends Error {
  override name = 'Fault';
  readonly status: number;
  readonly code: string;
  /** The request field at fault. */
  readonly param: string | undefined;
  /** How long a vendor asked to be left alone. */
  retryAfterSeconds: number | undefined;

  constructor(status: number, code: string, message: string, param?: string) {
    super(message);
    this.status = status;
    this.code = code;
    this.param = param;
  }
}

export const INTERNAL_ERROR = 'internal_error';

type StatusAndCode = readonly [number, string];

const BY_ERROR_CODE: Record<ErrorCode, StatusAndCode> = {
  'bad-input': [400, 'invalid_request'],
  'missing-dependency': [500, 'missing_dependency'],
  'model-failed': [502, 'upstream_error'],
  'no-answer': [502, 'no_answer'],
  // Not 429, which clients retry.
  'budget-exceeded': [402, 'insufficient_quota'],
  'budget-unavailable': [503, 'budget_unavailable'],
  deadline: [504, 'deadline'],
  aborted: [503, 'aborted'],
};

const BY_MODEL_FAULT: Partial<Record<ModelFault, StatusAndCode>> = {
  'no-credit': [402, 'insufficient_quota'],
  'rate-limit': [429, 'rate_limit_exceeded'],
  timeout: [504, 'upstream_timeout'],
  'cut-stream': [502, 'upstream_cut'],
  'context-overflow': [400, 'context_length_exceeded'],
  'bad-request': [400, 'upstream_rejected'],
};

/** These hold even where the vendor gave them in the middle of a stream. */
const BY_VENDOR_STATUS: Record<number, StatusAndCode> = {
  // The operator names the vendor's model and address, and so the client is not to blame.
  404: [502, 'upstream_not_found'],
  429: [429, 'rate_limit_exceeded'],
  503: [503, 'server_is_overloaded'],
  529: [503, 'server_is_overloaded'],
};

export function faultOf(error: unknown): Fault {
  if (error instanceof Fault) return error;
  if (!(error instanceof DaaError)) return new Fault(500, INTERNAL_ERROR, 'The gateway failed. Its log has the cause.');
  const upstream = error.code === 'no-answer' && error.cause instanceof ModelError ? error.cause : error;
  if (!(upstream instanceof ModelError))
    return new Fault(...BY_ERROR_CODE[error.code], error.message, /^request: (\S+): /.exec(error.message)?.[1]);
  // A vendor's own message may quote part of the gateway's key.
  if (upstream.fault === 'auth')
    return new Fault(502, 'upstream_auth', `${upstream.model}: the vendor did not accept the gateway's key`);
  const { fault: kind, status = 0, retryAfterMs } = upstream;
  const byStatus = kind === 'no-credit' || kind === 'context-overflow' ? undefined : BY_VENDOR_STATUS[status];
  const fault = new Fault(...(byStatus ?? BY_MODEL_FAULT[kind] ?? BY_ERROR_CODE['model-failed']), upstream.message);
  if (retryAfterMs) fault.retryAfterSeconds = Math.ceil(retryAfterMs / 1000);
  return fault;
}
