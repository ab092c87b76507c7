import type { ModelFault } from '@daa/spec';

/** Why one attempt failed. */
export interface Failure {
  fault: ModelFault;
  message: string;
  status?: number;
  /** A billed attempt is never sent again: the caller is told its cost, and decides. */
  isBilled: boolean;
  isTransient?: boolean;
  retryAfterMs?: number;
}

/** The fields in which the SDKs' errors differ. */
interface SdkError {
  status?: unknown;
  statusCode?: unknown;
  code?: unknown;
  message?: unknown;
  headers?: Headers;
  responseHeaders?: Record<string, string>;
  cause?: unknown;
}

const CONTEXT_OVERFLOW =
  /context.(length|window|size|limit)|prompt is too long|input token count|too many (input )?tokens|maximum prompt length|request_too_large/i;
const INVALID_KEY = /API.key.(not.valid|invalid|expired)/i;
const OUT_OF_CREDIT = /insufficient_quota/;
const TRANSIENT_STATUSES = new Set([408, 409, 429]);
const NO_CONNECTION = /fetch failed|connection error|cannot connect|timed out/i;
const NEVER_CONNECTED = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|CONNECT_TIMEOUT|CERT/;
const BROKEN_BODY = /UND_ERR|ECONNRESET|Incomplete JSON|(from the|parse) stream/;
/** How fetch and the AI SDK word a failure that came after a status of 200. */
const AFTER_SUCCESS = /terminated|(successful|Invalid JSON) response/;
/** A connection that drops this soon is a stale one from the pool, on which the server did no work. */
const STALE_CONNECTION_MS = 2000;
const MAX_CAUSES = 5;

export function failureOf(error: unknown, hasBegun: boolean, elapsedMs: number): Failure {
  const causes = causesOf(error);
  const message = [...new Set(causes.map(describe))].join(': ');
  const status = [causes[0]?.status, causes[0]?.statusCode, causes[0]?.code].find(isErrorStatus);
  if (hasBegun) return { fault: 'cut-stream', message: `the reply broke off: ${message}`, isBilled: true };
  if (status) return refusalOf(status, message, causes[0] as SdkError);
  if (CONTEXT_OVERFLOW.test(message)) return { fault: 'context-overflow', message, isBilled: false };
  if (NO_CONNECTION.test(message) && !AFTER_SUCCESS.test(message)) {
    const isBilled = !NEVER_CONNECTED.test(message) && elapsedMs > STALE_CONNECTION_MS;
    return { fault: 'network', message, isBilled, isTransient: !isBilled };
  }
  if (error instanceof SyntaxError || BROKEN_BODY.test(message) || AFTER_SUCCESS.test(message))
    return { fault: 'cut-stream', message: `the reply could not be read: ${message}`, isBilled: true };
  // What is left is an error event that opened a stream.
  return { fault: 'server', message, isBilled: false, isTransient: true };
}

function causesOf(error: unknown): SdkError[] {
  const causes: SdkError[] = [];
  for (let cause = error; cause && causes.length < MAX_CAUSES; cause = (cause as SdkError).cause) causes.push(cause);
  return causes;
}

function describe(error: SdkError): string {
  const message = typeof error.message === 'string' ? error.message : JSON.stringify(error);
  return typeof error.code === 'string' && !message.includes(error.code) ? `${message} (${error.code})` : message;
}

function isErrorStatus(value: unknown): value is number {
  return typeof value === 'number' && value >= 300 && value < 600;
}

function refusalOf(status: number, message: string, error: SdkError): Failure {
  const header = (name: string): string | undefined => error.headers?.get?.(name) ?? error.responseHeaders?.[name];
  const isTransient =
    (status >= 500 || TRANSIENT_STATUSES.has(status)) &&
    header('x-should-retry') !== 'false' &&
    !OUT_OF_CREDIT.test(message);
  const fault = faultOf(status, message);
  return { fault, message, status, isBilled: false, isTransient, retryAfterMs: retryAfterMs(header, message) };
}

function faultOf(status: number, message: string): ModelFault {
  if (status === 401 || status === 403 || INVALID_KEY.test(message)) return 'auth';
  if (status === 429) return 'rate-limit';
  if (status === 413 || CONTEXT_OVERFLOW.test(message)) return 'context-overflow';
  return status >= 500 || TRANSIENT_STATUSES.has(status) ? 'server' : 'bad-request';
}

function retryAfterMs(header: (name: string) => string | undefined, message: string): number | undefined {
  // Gemini gives the delay in the body of its error.
  const delay = header('retry-after') ?? /retryDelay[\\":\s]{1,9}([\d.]+)s/.exec(message)?.[1];
  const candidates = [Number(header('retry-after-ms')), Number(delay) * 1000, Date.parse(delay ?? '') - Date.now()];
  return candidates.find((milliseconds) => milliseconds >= 0);
}
