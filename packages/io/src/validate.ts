import type { z } from 'zod';
import { errorMessage, InputError } from './errors.ts';

// Otherwise a list of 500,000 wrong items is described 500,000 times, in seconds and hundreds of megabytes.
const FIRST_FAULT_ONLY: z.core.ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true };

/** Checks a value against a schema. The error names the place (such as a file and line), the field and the cause. */
export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown, place: string): z.output<Schema> {
  const result = schema.safeParse(value, FIRST_FAULT_ONLY);
  if (result.success) return result.data;
  const { path, message } = deepestIssue(result.error.issues[0]!);
  const field = path
    .map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index > 0 ? '.' : ''}${String(key)}`))
    .join('');
  const cause = message
    .replace(/^Invalid input: (expected .*), received undefined$/, 'is missing ($1)')
    .replace(/^Invalid input: /, '');
  throw new InputError(`${place}: ${field === '' ? '' : `${field}: `}${cause}`);
}

// A union's own message is only "Invalid input". The branch that got furthest names the cause.
function deepestIssue(issue: z.core.$ZodIssue): { path: PropertyKey[]; message: string } {
  if (issue.code !== 'invalid_union' || issue.errors.length === 0) return issue;
  const branches = issue.errors.map((issues) => deepestIssue(issues[0]!));
  const deepest = branches.reduce((best, branch) => (branch.path.length > best.path.length ? branch : best));
  const hasOwnMessage = deepest.path.length === 0 && issue.message !== 'Invalid input';
  return { path: [...issue.path, ...deepest.path], message: hasOwnMessage ? issue.message : deepest.message };
}

export function parseJson(text: string, place: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    // The parser quotes the text around the fault, which could be a key or a private prompt.
    const reason = errorMessage(cause).replace(/, (\.\.\.)?".*" ?(\.\.\.)? ?is not valid JSON$/s, '');
    throw new InputError(`${place}: not valid JSON (${reason})`, { cause });
  }
}
