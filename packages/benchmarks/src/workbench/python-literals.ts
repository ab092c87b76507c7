// The answers are stored as Python source. They are read as text, and never run.
import { InputError } from '@daa/spec';
import type { OfficeCall } from './tools/index.ts';

const STRING = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`;
const LIST_ITEM = new RegExp(String.raw`\s*(${STRING})\s*(?:,|$)`, 'gsy');
const KEYWORD_ARGUMENT = new RegExp(String.raw`\s*(\w+)\s*=\s*(${STRING}|[\d.-]+)\s*(?:,|$)`, 'gsy');
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\\': '\\', "'": "'", '"': '"' };

function valueOf(literal: string): string {
  if (!/^["']/.test(literal)) return literal;
  return literal.slice(1, -1).replace(/\\(.)/gs, (escape, character: string) => ESCAPES[character] ?? escape);
}

/** Matches that follow one another and leave nothing over. */
function matchWhole(text: string | undefined, pattern: RegExp, fault: string): RegExpExecArray[] {
  const matches = [...(text ?? '').matchAll(pattern)];
  const length = matches.reduce((sum, [matched]) => sum + matched.length, 0);
  if (text === undefined || text.slice(length).trim() !== '') throw new InputError(fault);
  return matches;
}

export function parseStringList(text: string, place: string): string[] {
  const items = /^\[(.*)\]$/s.exec(text.trim())?.[1];
  return matchWhole(items, LIST_ITEM, `${place}: expected a list of strings`).map(([, literal]) => valueOf(literal!));
}

/** Reads a call such as `calendar.delete_event.func(event_id="00000001")`. */
export function parseCall(text: string, place: string): OfficeCall {
  const [, name = '', list] = /^(\w+\.\w+)(?:\.func)?\((.*)\)$/s.exec(text.trim()) ?? [];
  const matches = matchWhole(list, KEYWORD_ARGUMENT, `${place}: expected a tool call with literal, named arguments`);
  return { name, arguments: Object.fromEntries(matches.map(([, key, literal]) => [key!, valueOf(literal!)])) };
}
