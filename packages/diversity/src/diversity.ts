import { createHash } from 'node:crypto';
import {
  groupOf,
  type Agreement,
  type Diversity,
  type Grouped,
  type ModelRequest,
  type Reading,
  type Reply,
} from '@daa/spec';
import { entropy } from './jensen-shannon.ts';
import { compareQuantities } from './quantity.ts';
import { readAnswer, readText } from './read-text.ts';
import { cuesOf } from './request-cues.ts';
import { readToolCalls } from './tool-calls.ts';

/** Returns a reply's final answer, or nothing to leave the reply to the general rules. */
export type Extractor = (text: string, request?: ModelRequest) => string | null | undefined;

export interface DiversityOptions {
  extract?: Extractor;
  /** What policies pin. By default it follows the source text of `extract`, so name it if you bundle or minify. */
  id?: string;
}

const RULES_ID = 'rules-1';
const FINGERPRINT_LENGTH = 8;
const EMPTY: Reading = { kind: 'empty', value: '', key: '' };

export function createDiversity({ extract, id = idOf(extract) }: DiversityOptions = {}): Diversity {
  function read({ text, toolCalls }: Reply, request?: ModelRequest): Reading {
    if (toolCalls.length > 0) return readToolCalls(toolCalls, request?.tools);
    if (text.trim() === '') return EMPTY;
    const cues = cuesOf(request);
    const extracted = extract?.(text, request);
    return (extracted?.trim() ? readAnswer(extracted, cues) : readText(text, cues)) ?? EMPTY;
  }
  return { id, read, compare, divergence };
}

function idOf(extract: Extractor | undefined): string {
  if (!extract) return RULES_ID;
  const source = extract.toString().replace(/\s+/g, '');
  return `${RULES_ID}+${createHash('sha256').update(source).digest('hex').slice(0, FINGERPRINT_LENGTH)}`;
}

function compare(first: Reading, second: Reading): Agreement {
  if (first.key === second.key) return 'same';
  const kinds = [first.kind, second.kind];
  if (kinds.includes('tool-calls') || kinds.includes('empty')) return 'different';
  if (kinds.includes('prose')) return 'unknown';
  return compareQuantities(first.key, second.key) ?? 'different';
}

// Each answer is a point mass on its group, so the divergence is the entropy of the groups' shares.
function divergence(readings: readonly Reading[]): number {
  const grouped: Grouped[] = [];
  for (const reading of readings) grouped.push({ reading, group: groupOf(reading, grouped, { compare }) });
  const groups = [...Map.groupBy(grouped, ({ group }) => group).values()];
  return entropy(groups.map((members) => members.length / readings.length));
}
