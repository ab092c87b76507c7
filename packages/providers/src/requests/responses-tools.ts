// Every vendor knows plain functions, so free-text tools and tools in a namespace travel upstream as those.
import { InputError, parseArguments, type Tool } from '@daa/spec';
import { z } from 'zod';
import type { Carrier } from './carrier.ts';
import { annotations, annotationsOf, functionFields, kinds, optionalText, present } from './fields.ts';

const functionTool = z.looseObject({ type: z.literal('function'), ...functionFields });
const customTool = z.looseObject({
  type: z.literal('custom'),
  name: z.string().min(1),
  description: optionalText,
  format: z.object({ syntax: optionalText, definition: optionalText }).nullish(),
  annotations,
});
const namespaceTool = z.looseObject({
  type: z.literal('namespace'),
  name: z.string().min(1),
  description: optionalText,
  tools: z.array(kinds('type', [functionTool, customTool])),
});

export const declaredTool = kinds('type', [functionTool, customTool, namespaceTool]);

type Declared = z.output<typeof declaredTool>;

interface Entry {
  tool: z.output<typeof functionTool | typeof customTool>;
  namespace?: z.output<typeof namespaceTool>;
}

/** A request's tools, by the name that models know them under. */
export type Toolbox = ReadonlyMap<string, Entry>;

/** `added` are the tools that the input declares. One of those replaces an earlier tool of its name. */
export function toolboxOf(declared: Declared[], added: Declared[], carrier: Carrier): Toolbox {
  const entriesOf = (given: Declared, namespace?: Entry['namespace']): [string, Entry][] => {
    if (given.type === 'other') return carrier.tool(given.kind, given.block);
    if (given.type === 'namespace') return given.tools.flatMap((tool) => entriesOf(tool, given));
    return [[flatName(given.name, namespace?.name), { tool: given, namespace }]];
  };
  const toolbox = new Map<string, Entry>();
  for (const [name, entry] of declared.flatMap((given) => entriesOf(given))) {
    if (toolbox.has(name)) throw new InputError(`request: tools: two are named "${name}"`);
    toolbox.set(name, entry);
  }
  return new Map([...toolbox, ...added.flatMap((given) => entriesOf(given))]);
}

export function flatName(name: string, namespace: string | null | undefined): string {
  return namespace ? `${namespace}__${name}` : name;
}

export function functionsOf(toolbox: Toolbox, carrier: Carrier): Tool[] {
  return [...toolbox].map(([name, { tool, namespace }]) => {
    const description = [namespace?.description, tool.description].filter(Boolean).join('\n\n') || undefined;
    const signature =
      tool.type === 'custom'
        ? { parameters: textParameters(tool) }
        : { parameters: tool.parameters, strict: tool.strict };
    return present({
      type: 'function',
      function: present({ name, description, ...signature }),
      annotations: annotationsOf(tool.annotations),
      vendorFields: carrier.restOf(tool, tool.type === 'custom' ? customTool : functionTool),
    });
  });
}

function textParameters({ format }: z.output<typeof customTool>): Record<string, unknown> {
  const grammar = format?.definition ? ` It must follow this ${format.syntax} grammar:\n${format.definition}` : '';
  const input = { type: 'string', description: `The tool's whole input, as plain text.${grammar}` };
  return { type: 'object', properties: { input }, required: ['input'], additionalProperties: false };
}

export function wrapInput(input: string): string {
  return JSON.stringify({ input });
}

export function unwrapInput(argumentsText: string): string {
  const { input } = (parseArguments(argumentsText) ?? {}) as { input?: unknown };
  return typeof input === 'string' ? input : argumentsText;
}
