import type { ModelFault } from '@daa/spec';
import { isRecord, type Json } from './json.ts';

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

/** How far a reply had come when it failed. */
interface Progress {
  hasBegun: boolean;
  hasOutput: boolean;
}

/** The fields in which the SDKs' errors differ. */
interface SdkError {
  status?: unknown;
  statusCode?: unknown;
  code?: unknown;
  message?: unknown;
  error?: unknown;
  headers?: Headers;
  responseHeaders?: Record<string, unknown>;
  cause?: unknown;
}

/** An error in a vendor's own words. One that came inside a reply has no status. */
export class VendorError extends Error {
  readonly status: number | undefined;
  readonly responseHeaders: Record<string, unknown> | undefined;

  constructor(body: unknown, status?: number, headers?: Record<string, unknown>) {
    const error = errorIn(body);
    super(`${status ?? ''} ${wordsOf(error)}`.trim());
    this.status = status ?? [error.code, error.status, error.status_code].map(Number).find(isErrorStatus);
    this.responseHeaders = headers;
  }
}

/** Throws the error that some servers send in a reply whose status is 200. */
export function throwIfError(error: unknown): void {
  if (error) throw new VendorError(error);
}

const FAILED_FINISH =
  /error|fail|malformed|abort|cancel|insufficient_system_resource|unexpected_tool_call|too_many_tool_calls|missing_thought_signature/i;

/** Whether a vendor's reason for ending a reply says that the reply must not be used. */
export function isFailedFinish(reason: string | null | undefined): boolean {
  return FAILED_FINISH.test(reason ?? '');
}

function errorIn(body: unknown): Json {
  if (Array.isArray(body)) return errorIn(body[0]);
  if (isRecord(body)) return body.error ? errorIn(body.error) : body;
  try {
    return /^\s*[[{]/.test(body as string) ? errorIn(JSON.parse(body as string)) : { message: body };
  } catch {
    return { message: body };
  }
}

/** OpenRouter puts the cause in `metadata.raw`, and Google the time to wait in `details`. */
function wordsOf(error: Json): string {
  const text = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
  const raw = isRecord(error.metadata) ? error.metadata.raw : undefined;
  const words = [error.message ?? error.detail ?? error, raw, error.details].filter(Boolean).map(text).join(': ');
  const labels = [error.code, error.type, error.param].filter((label) => typeof label === 'string');
  const unsaid = [...new Set(labels)].filter((label) => !words.includes(label));
  return unsaid.length > 0 ? `${words} (${unsaid.join(', ')})` : words;
}

const CONTEXT_OVERFLOW =
  /context.(length|window|size|limit)|(prompt|input) is too long|input token count|too many (input )?tokens|maximum (prompt|model) length|request_too_large|model token limit|range of input length|reduce the length of the (messages|prompt)|too large for model|prompt exceeds max|inputs. tokens/i;
const INVALID_KEY =
  /API.key.(not.valid|invalid|expired)|(incorrect|invalid).(x-)?API.key|authentication_error|organization has been (disabled|restricted)|location is not supported/i;
const FLAGGED = /moderation|flagged|content.(policy|filter)/i;
const NO_CREDIT =
  /insufficient.(quota|credits?|balance|funds)|credit balance|(more|any|out of|available|prepayment) credits|billing_(error|hard_limit|not_active)|billing to be enabled|spend(ing)?.(limit|cap)|API usage limits|account.{0,20}(overdue|arrear)|arrearage|exceeded_current_quota/i;
const RATE_LIMIT = /rate.?limit|(tokens|requests) per (minute|day)|RESOURCE_EXHAUSTED|too_many_requests/i;
const OVERLOADED = /overloaded|slow_down|at capacity|service.unavailable/i;
const INVALID_REQUEST = /invalid_(request|prompt|argument)/i;
const TRANSIENT_STATUSES = new Set([408, 409, 429, 498]);
/** A proxy gave up waiting, while the model behind it may have gone on. */
const TIMEOUT_STATUSES = new Set([408, 504, 524]);
const NO_CONNECTION = /fetch failed|connection error|cannot connect|timed out/i;
const NEVER_CONNECTED = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|CONNECT_TIMEOUT|CERT/;
const BROKEN_BODY = /UND_ERR|ECONNRESET|HPE_|Incomplete JSON|(from the|parse) stream/;
/** How fetch and the AI SDK word a failure that came after a status of 200. */
const AFTER_SUCCESS = /terminated|(successful|Invalid JSON) response/;
/** A failure that comes this soon, as on a stale connection from the pool, is of a call on which no work was done. */
const NO_WORK_MS = 2000;
const MAX_CAUSES = 5;
/** Some servers quote the whole request back. */
const LONGEST_MESSAGE = 4000;

export function failureOf(error: unknown, { hasBegun, hasOutput }: Progress, elapsedMs: number): Failure {
  const causes = causesOf(error);
  const message = [...new Set(causes.map(describe))].join(': ').slice(0, LONGEST_MESSAGE);
  const status = [causes[0]?.status, causes[0]?.statusCode, causes[0]?.code].find(isErrorStatus) ?? statusIn(message);
  // A stream opens before the vendor has looked at the request, so it may still be turned away.
  const isTurnedAway = status !== undefined && !hasOutput && (!hasBegun || status < 500 || isOverloaded(status));
  if (isTurnedAway && TIMEOUT_STATUSES.has(status) && elapsedMs > NO_WORK_MS)
    return { fault: 'timeout', message, status, isBilled: true };
  if (isTurnedAway) return refusalOf(status, message, causes[0] as SdkError);
  if (hasBegun) return { fault: 'cut-stream', message: `the reply broke off: ${message}`, status, isBilled: true };
  if (NO_CONNECTION.test(message) && !AFTER_SUCCESS.test(message)) {
    const isBilled = !NEVER_CONNECTED.test(message) && elapsedMs > NO_WORK_MS;
    return { fault: 'network', message, isBilled, isTransient: !isBilled };
  }
  if (
    error instanceof SyntaxError ||
    error instanceof TypeError ||
    BROKEN_BODY.test(message) ||
    AFTER_SUCCESS.test(message)
  )
    return { fault: 'cut-stream', message: `the reply could not be read: ${message}`, isBilled: true };
  // What is left is an error event that opened a stream.
  return { fault: 'server', message, isBilled: false, isTransient: true };
}

function isOverloaded(status: number): boolean {
  return status === 503 || status === 529;
}

/** The status that an error inside a reply would have had as a reply of its own. */
function statusIn(message: string): number | undefined {
  if (NO_CREDIT.test(message)) return 402;
  if (RATE_LIMIT.test(message)) return 429;
  if (OVERLOADED.test(message)) return 529;
  return CONTEXT_OVERFLOW.test(message) || INVALID_REQUEST.test(message) ? 400 : undefined;
}

function causesOf(error: unknown): SdkError[] {
  const causes: SdkError[] = [];
  for (let cause = error; cause && causes.length < MAX_CAUSES; cause = (cause as SdkError).cause) causes.push(cause);
  return causes;
}

function describe(error: SdkError): string {
  if (isRecord(error.error)) return wordsOf(errorIn(error.error));
  if (!(error instanceof Error)) return wordsOf(errorIn(error));
  const { message, code } = error as SdkError & Error;
  return typeof code === 'string' && !message.includes(code) ? `${message} (${code})` : message;
}

function isErrorStatus(value: unknown): value is number {
  return typeof value === 'number' && value >= 300 && value < 600;
}

function refusalOf(status: number, message: string, error: SdkError): Failure {
  const header = (name: string): string | undefined =>
    error.headers?.get?.(name) ?? (error.responseHeaders?.[name] as string | undefined);
  const fault = faultOf(status, message);
  const isTransient =
    (status >= 500 || TRANSIENT_STATUSES.has(status)) &&
    header('x-should-retry') !== 'false' &&
    (fault === 'rate-limit' || fault === 'server');
  return { fault, message, status, isBilled: false, isTransient, retryAfterMs: retryAfterMs(header, message) };
}

function faultOf(status: number, message: string): ModelFault {
  if (status === 402 || NO_CREDIT.test(message)) return 'no-credit';
  if (status === 401 || (status === 403 && !FLAGGED.test(message)) || INVALID_KEY.test(message)) return 'auth';
  // Groq answers 413 to a request that is over the tokens of a minute.
  if (status === 429 || (status === 413 && RATE_LIMIT.test(message))) return 'rate-limit';
  if (status === 413 || CONTEXT_OVERFLOW.test(message)) return 'context-overflow';
  return status >= 500 || TRANSIENT_STATUSES.has(status) ? 'server' : 'bad-request';
}

function retryAfterMs(header: (name: string) => string | undefined, message: string): number | undefined {
  // Gemini gives the delay in the body of its error, and an error inside a stream can have no header.
  const [, minutes = 0, seconds] =
    /(?:retryDelay[\\":\s]{1,9}|try again in )(?:(\d+)m)?([\d.]+) ?s/i.exec(message) ?? [];
  const delay = header('retry-after') ?? (seconds && String(Number(minutes) * 60 + Number(seconds)));
  const candidates = [Number(header('retry-after-ms')), Number(delay) * 1000, Date.parse(delay ?? '') - Date.now()];
  return candidates.find((milliseconds) => milliseconds >= 0);
}
