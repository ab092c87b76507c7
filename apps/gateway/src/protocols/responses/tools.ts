// Every vendor knows plain functions, so free-text tools and tools in a namespace travel upstream as those.
import { parseArguments, type Tool } from '@daa/spec';
import { z } from 'zod';
import { Fault } from '../../http/fault.ts';
import { fields, naming, only, optionalText, present } from '../fields.ts';
import { functionFields } from '../openai.ts';

const functionTool = fields({ type: z.literal('function'), ...functionFields, defer_loading: only(false) });
const customTool = fields({
  type: z.literal('custom'),
  name: z.string().min(1),
  description: optionalText,
  format: fields({ type: z.enum(['text', 'grammar']), syntax: optionalText, definition: optionalText }).nullish(),
});
const namespaceTool = fields({
  type: z.literal('namespace'),
  name: z.string().min(1),
  description: optionalText,
  tools: z.array(z.discriminatedUnion('type', [functionTool, customTool], naming('type'))),
});

export const declaredTool = z.discriminatedUnion('type', [functionTool, customTool, namespaceTool], naming('type'));

interface Entry {
  tool: z.output<typeof functionTool | typeof customTool>;
  namespace?: z.output<typeof namespaceTool>;
}

/** A request's tools, by the name that models know them under. */
export type Toolbox = ReadonlyMap<string, Entry>;

export function toolboxOf(declared: z.output<typeof declaredTool>[]): Toolbox {
  const toolbox = new Map<string, Entry>();
  const entries = declared.flatMap((given): Entry[] =>
    given.type === 'namespace' ? given.tools.map((tool) => ({ tool, namespace: given })) : [{ tool: given }],
  );
  for (const entry of entries) {
    const name = flatName(entry.tool.name, entry.namespace?.name);
    if (toolbox.has(name)) throw new Fault(400, 'invalid_request', `request: tools: two are named "${name}"`, 'tools');
    toolbox.set(name, entry);
  }
  return toolbox;
}

export function flatName(name: string, namespace: string | null | undefined): string {
  return namespace ? `${namespace}__${name}` : name;
}

export function functionsOf(toolbox: Toolbox): Tool[] {
  return [...toolbox].map(([name, { tool, namespace }]) => {
    const description = [namespace?.description, tool.description].filter(Boolean).join('\n\n') || undefined;
    const signature =
      tool.type === 'custom'
        ? { parameters: textParameters(tool) }
        : { parameters: tool.parameters, strict: tool.strict };
    return { type: 'function', function: present({ name, description, ...signature }) };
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
