import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type { DecisionRecord } from '@daa/spec';
import { fileError } from '@daa/spec/files';

const LOG_VERSION = 1;
const OWNER_ONLY = 0o600;

/** A listener for `onDecision` that appends each record to a JSON Lines file. */
export function decisionLog(path: string): (record: DecisionRecord) => void {
  // One write for each line: nothing waits in a buffer, processes can share the file, and it can be rotated.
  const append = (text: string): void => appendFileSync(path, text, { mode: OWNER_ONLY });
  try {
    mkdirSync(dirname(path), { recursive: true });
    append('');
  } catch (cause) {
    throw fileError(path, cause);
  }
  return (record) => append(`${JSON.stringify({ version: LOG_VERSION, ...record })}\n`);
}
