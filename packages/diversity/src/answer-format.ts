import type { AnswerFormat, Reading } from '@daa/spec';
import { textKey } from './answer-key.ts';
import { findObject, type Field } from './json-fields.ts';
import { isObject } from './json.ts';
import { readFields, readMarked } from './read-text.ts';
import type { Cues } from './request-cues.ts';

const MAX_LABEL_LINE = 300;
const LABEL_NAME = /^(?:final )?(?:answer|label|category|class|classification|sentiment|verdict|result): ?/i;
const WRAPPING = /^[\s*#"'`“]+|[\s*"'`”.。]+$/g;

/** Undefined for a reply that does not keep to the format, which the general rules then read. */
export function readInFormat(text: string, format: AnswerFormat, cues: Cues): Reading | undefined {
  const { labels, fields, before, after } = format;
  if (fields) return readNamedFields(text, fields, cues);
  if (before === undefined) return labels && readLabel(text, labels);
  // Whoever stated the format knows that the marked part is all that matters.
  const marked = readMarked(
    text,
    { ...cues, asksWork: false, asksSeveral: false },
    { markers: [{ before, after }], workingLabels: [] },
  );
  return (marked && labels && readLabel(marked.value, labels)) ?? marked;
}

function readLabel(text: string, labels: readonly string[]): Reading | undefined {
  const lines = text.split('\n');
  const named = new Set([lines[0]!, lines.at(-1)!].flatMap((line) => labelOf(line, labels) ?? []));
  const [label] = named;
  return named.size === 1 ? { kind: 'final', value: label!, key: textKey(label!) } : undefined;
}

function labelOf(line: string, labels: readonly string[]): string | undefined {
  if (line.length > MAX_LABEL_LINE) return undefined;
  if (labels.includes(line)) return line;
  const written = line.replaceAll('**', '').replace(LABEL_NAME, '').replace(WRAPPING, '');
  if (labels.includes(written)) return written;
  const matching = labels.filter((label) => label.toLowerCase() === written.toLowerCase());
  return matching.length === 1 ? matching[0] : undefined;
}

function readNamedFields(text: string, paths: readonly string[], cues: Cues): Reading | undefined {
  const found = findObject(text);
  if (!found || /\{\s{0,80}["']/.test(found.after)) return undefined;
  const object = Object.fromEntries(found.fields);
  if (Object.keys(object).length < found.fields.length) return undefined;
  const fields = paths.map((path): Field => [path, valueAt(object, path)]).filter(([, value]) => value !== undefined);
  return fields.length === 0 ? undefined : readFields(fields, cues);
}

function valueAt(value: unknown, path: string): unknown {
  if (Array.isArray(value)) return value.map((item: unknown) => (isObject(item) ? valueAt(item, path) : item));
  if (!isObject(value)) return undefined;
  if (Object.hasOwn(value, path)) return value[path];
  const [name = '', ...deeper] = path.split('.');
  return Object.hasOwn(value, name) ? valueAt(value[name], deeper.join('.')) : undefined;
}
