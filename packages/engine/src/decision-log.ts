import { Journal } from '@daa/io';
import type { DecisionRecord } from '@daa/spec';

const LOG_VERSION = 1;

/** A listener for `onDecision` that appends each record to a JSON Lines file. */
export function decisionLog(path: string): (record: DecisionRecord) => void {
  const journal = new Journal(path, { kind: 'a decision log', firstKey: 'version' });
  journal.open();
  return (record) => journal.append({ version: LOG_VERSION, ...record });
}
