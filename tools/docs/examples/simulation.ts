// The simulated work that the manual's examples run on: support tickets, and three models that sort them.
import { hash } from 'node:crypto';
import type { VendorCall, VendorReply } from '@daa/test-support/vendors';

export const SYSTEM = 'Sort the ticket into billing, shipping, refund or login. Reply with that one word.';

export const PRICES = {
  big: { input: 4, output: 20 },
  small: { input: 0.1, output: 0.5 },
  tiny: { input: 0.05, output: 0.2 },
};

const COMPLAINTS = {
  billing: ['I was charged twice', 'My invoice shows the wrong amount', 'The card payment failed'],
  shipping: ['My parcel is late', 'The courier left no note', 'The tracking page has not moved'],
  refund: ['I want my money back', 'Please take back the broken lamp', 'I returned the shoes last week'],
  login: ['I forgot my password', 'The sign-in code never arrives', 'My account is locked'],
};
const CATEGORIES = Object.keys(COMPLAINTS);
const KINDS = Object.entries(COMPLAINTS).flatMap(([category, texts]) => texts.map((text) => ({ category, text })));
const HARD = 'There is also an older matter that I raised by phone.';

export interface Ticket {
  id: string;
  text: string;
  category: string;
}

/** Tickets that differed only in their order's number would count as copies of one question. */
export function tickets(count: number): Ticket[] {
  return Array.from({ length: count }, (_, index) => {
    const { category, text } = KINDS[index % KINDS.length]!;
    return {
      id: `T${index + 1}`,
      category,
      text: `${text} (order ${10_001 + index} of ${2 + Math.floor(index / KINDS.length)} items).${index % 7 === 0 ? ` ${HARD}` : ''}`,
    };
  });
}

/** The cheap models err on half of the hard tickets, and seldom on the others. */
export function categoryBy(model: string, prompt: string): string | undefined {
  const category = KINDS.find(({ text }) => prompt.includes(text))?.category;
  if (category === undefined) return undefined;
  const [luck, slip] = hash('sha256', model + /order \d+/.exec(prompt)?.[0], 'buffer');
  const isCheap = /small|tiny|luna|haiku|lite|mini/.test(model);
  const errs = luck! / 256 < (!isCheap ? 0.01 : prompt.includes(HARD) ? 0.5 : 0.01);
  return errs ? CATEGORIES[(CATEGORIES.indexOf(category) + 1 + (slip! % 3)) % 4] : category;
}

/** Sorts tickets, multiplies, calls the first tool once, and fills in a schema. To all else it says 42. */
export function reply({ model, body }: VendorCall): VendorReply {
  const prompt = JSON.stringify(body.messages ?? body.input ?? body.contents);
  const tool = find(body.tools, 'name');
  if (tool && !/"role":"tool"|tool_result|_call_output|functionResponse/.test(prompt))
    return {
      toolCalls: [
        {
          name: String(tool.name),
          arguments: example(tool.parameters ?? tool.input_schema ?? tool.parametersJsonSchema),
        },
      ],
    };
  const format = find([body.response_format, body.text, body.output_config], 'schema');
  if (format) return JSON.stringify(example(format.schema));
  const [, first, second] = /(\d+) (?:×|\*|times) (\d+)/.exec(prompt) ?? [];
  return categoryBy(model, prompt) ?? (first ? String(Number(first) * Number(second)) : '42');
}

function find(value: unknown, key: string): Record<string, unknown> | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  return key in value
    ? (value as Record<string, unknown>)
    : Object.values(value)
        .map((inner) => find(inner, key))
        .find(Boolean);
}

function example(schema: unknown): unknown {
  const {
    type,
    properties = {},
    enum: choices,
  } = (schema ?? {}) as { type?: string; properties?: object; enum?: unknown[] };
  const simple: Record<string, unknown> = { string: 'example', number: 42, integer: 42, boolean: true, array: [] };
  return (
    choices?.[0] ??
    simple[type ?? ''] ??
    Object.fromEntries(Object.entries(properties).map(([name, inner]) => [name, example(inner)]))
  );
}
