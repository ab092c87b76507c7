export type ErrorCode =
  | 'bad-input'
  | 'missing-dependency'
  | 'model-failed'
  | 'no-answer'
  | 'budget-exceeded'
  | 'budget-unavailable'
  | 'deadline'
  | 'aborted';

/** An expected failure, whose message is fit to show to a user. */
export class DaaError extends Error {
  override name = 'DaaError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** A malformed file, option or request. The message names the place and the cause. */
export class InputError extends DaaError {
  override name = 'InputError';

  constructor(message: string, options?: ErrorOptions) {
    super('bad-input', message, options);
  }
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Loads an optional dependency, or fails with the command that installs it. */
export async function importOptional<Module>(load: () => Promise<Module>, installCommand: string): Promise<Module> {
  try {
    return await load();
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'ERR_MODULE_NOT_FOUND') throw cause;
    throw new DaaError('missing-dependency', `An optional dependency is missing. Install it with: ${installCommand}`, {
      cause,
    });
  }
}
