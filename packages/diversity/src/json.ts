import { decimalOf } from './numbers.ts';

const MAX_DEPTH = 200;

/** A JSON number as it was written, since parsing would round a long id into its neighbour. */
class WrittenNumber {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof WrittenNumber);
}

/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text, (_key, value: unknown, context?: { source: string }) =>
      typeof value === 'number' ? new WrittenNumber(context?.source ?? String(value)) : value,
    );
  } catch {
    return undefined;
  }
}

/** JSON with sorted keys and one form for each number. Undefined when the value is nested too deeply to compare. */
export function canonicalJson(value: unknown, depth = 0): string | undefined {
  if (depth > MAX_DEPTH) return undefined;
  if (value instanceof WrittenNumber) return decimalOf(value.text) ?? value.text;
  if (Array.isArray(value)) {
    const items = value.map((item) => canonicalJson(item, depth + 1));
    return items.includes(undefined) ? undefined : `[${items.join(',')}]`;
  }
  if (!isObject(value)) return JSON.stringify(value ?? null);
  const names = Object.keys(value).sort();
  const members = names.map((name) => canonicalJson(value[name], depth + 1));
  if (members.includes(undefined)) return undefined;
  return `{${names.map((name, index) => `${JSON.stringify(name)}:${members[index]}`).join(',')}}`;
}

/** The index just past the bracket that closes the one at `start`, or -1. */
export function endOfBrackets(text: string, start: number): number {
  const open = text[start];
  const close = open === '{' ? '}' : ']';
  let depth = 0;
  for (let index = start; index < text.length; index++) {
    if (text[index] === open) depth++;
    else if (text[index] === close && --depth === 0) return index + 1;
  }
  return -1;
}
