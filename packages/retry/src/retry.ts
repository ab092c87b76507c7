import { InputError, type Verdict } from '@daa/spec';

/** An output is approved when its estimated error is below this. */
export const ERROR_THRESHOLD = 0.1;
export const MAX_RETRIES = 3;

export interface Attempt<Output> {
  output: Output;
  verdict: Verdict;
}

export interface RetryOptions<Output> {
  /** The output to check first. */
  output: Output;
  verify: (output: Output) => Verdict | Promise<Verdict>;
  /** Writes a new output, given the latest one and what is wrong with it. `retry` counts from 1. */
  revise: (feedback: Attempt<Output> & { critique: string; retry: number }) => Output | Promise<Output>;
  /** Asks a person once the retries are used up. Return nothing to take the best attempt. */
  escalate?: (attempts: readonly Attempt<Output>[]) => Output | undefined | Promise<Output | undefined>;
  maxRetries?: number;
  errorThreshold?: number;
  signal?: AbortSignal;
}

export interface RetryResult<Output> {
  status: 'approved' | 'escalated' | 'best-attempt';
  output: Output;
  /** Every output that was verified, the original first. */
  attempts: Attempt<Output>[];
}

/** Verifies an output, and has it revised until it passes or the retries are used up. */
export async function verifyAndRetry<Output>(options: RetryOptions<Output>): Promise<RetryResult<Output>> {
  const { verify, revise, escalate, signal, maxRetries = MAX_RETRIES, errorThreshold = ERROR_THRESHOLD } = options;
  if (!Number.isInteger(maxRetries) || maxRetries < 0)
    throw new InputError(`maxRetries: expected a whole number of at least 0, received ${maxRetries}`);
  if (!(errorThreshold > 0))
    throw new InputError(`errorThreshold: expected a number above 0, received ${errorThreshold}`);

  const attempts: Attempt<Output>[] = [];
  let output = options.output;
  for (let retry = 1; ; retry++) {
    signal?.throwIfAborted();
    const verdict = checkVerdict(await verify(output));
    attempts.push({ output, verdict });
    if (verdict.error < errorThreshold) return { status: 'approved', output, attempts };
    if (retry > maxRetries) break;
    signal?.throwIfAborted();
    output = await revise({ output, verdict, critique: critiqueOf(verdict), retry });
  }

  const fromPerson = await escalate?.(attempts);
  if (fromPerson !== undefined) return { status: 'escalated', output: fromPerson, attempts };
  // A tie goes to the later attempt, which has had the most feedback.
  const best = attempts.reduce((best, attempt) => (attempt.verdict.error <= best.verdict.error ? attempt : best));
  return { status: 'best-attempt', output: best.output, attempts };
}

export function checkVerdict(verdict: Verdict): Verdict {
  if (typeof verdict?.error === 'number' && verdict.error >= 0) return verdict;
  throw new InputError('verify: expected a verdict such as { error: 0 }, whose error is a number of at least 0');
}

/** What to tell the writer of an output that failed. */
export function critiqueOf({ critique }: Verdict): string {
  return `That response failed a check${critique ? `: ${critique}` : '.'}\nWork through it again and give a corrected response.`;
}
