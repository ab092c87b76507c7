import { hash } from 'node:crypto';
import { requestOf, type Question } from '@daa/spec';

export function digestOf(value: unknown): string {
  return hash('sha256', JSON.stringify(value), 'base64url').slice(0, 22);
}

/** Keyed by content, so that tasks can be renamed, relabelled or moved without being bought again. */
export function byRequest<Row extends Question>(questions: readonly Row[]): Map<string, Row> {
  const seen = new Map<string, number>();
  return new Map(
    questions.map((question) => {
      const digest = digestOf(requestOf(question));
      seen.set(digest, (seen.get(digest) ?? 0) + 1);
      return [`${digest}.${seen.get(digest)}`, question];
    }),
  );
}
