import type { ZeroEvalSet } from './zeroeval-models.ts';

// ZeroEval's own rule, not DAA's extractor, so that labels equal the published ones and cannot favour DAA.

export function gradeZeroEval(set: ZeroEvalSet, reply: string, expected: string): boolean {
  const answer = answerField(reply);
  if (answer === undefined) return false;
  if (set === 'crux') return unquoted(answer).replaceAll('\n', '\\n') === unquoted(expected);
  const number = firstNumber(answer);
  return number !== undefined && number === firstNumber(expected);
}

function answerField(reply: string): string | undefined {
  const { answer } = firstJsonObject(reply) ?? {};
  if (answer !== undefined) return pythonText(answer);
  return (/"answer"\s*:\s*"([^"]*)"/.exec(reply) ?? /"?answer"?\s*:\s*([^,\s]*)/.exec(reply))?.[1];
}

function firstJsonObject(reply: string): { answer?: unknown } | undefined {
  const start = reply.indexOf('{');
  let depth = 0;
  for (let end = start; start >= 0 && end < reply.length; end++) {
    if (reply[end] === '{') depth++;
    if (reply[end] !== '}' || --depth > 0) continue;
    try {
      return JSON.parse(reply.slice(start, end + 1).replaceAll('\n', '')) as { answer?: unknown };
    } catch {
      break;
    }
  }
  return undefined;
}

/** A JSON value as Python prints it, which is what upstream compares. */
function pythonText(value: unknown, nested = false): string {
  if (typeof value === 'string') return nested ? `'${value}'` : value;
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (typeof value === 'number') return String(value);
  if (Array.isArray(value)) return `[${value.map((item) => pythonText(item, true)).join(', ')}]`;
  if (!value) return 'None';
  return `{${Object.entries(value)
    .map(([key, item]) => `'${key}': ${pythonText(item, true)}`)
    .join(', ')}}`;
}

function unquoted(text: string): string {
  return text.replace(/^['"]+|['"]+$/g, '');
}

function firstNumber(text: string): number | undefined {
  const match = /-?\d+(\.\d+)?/.exec(text.replace(/[$,]/g, ''));
  return match ? Number(match[0]) : undefined;
}
