import type { Tool, ToolCall, ToolMessage } from '@daa/spec';

export type TextArguments = Record<string, string>;

/** A call that a tool turns down. The agent is told why, and nothing changes. */
export class ToolRefusal extends Error {}

/** A tool whose parameters are all text, given as descriptions by name. */
export function textTool(name: string, description: string, required: TextArguments, optional = {}): Tool {
  const parameters = Object.entries<string>({ ...required, ...optional });
  const properties = Object.fromEntries(parameters.map(([key, text]) => [key, { type: 'string', description: text }]));
  return {
    type: 'function',
    function: { name, description, parameters: { type: 'object', properties, required: Object.keys(required) } },
  };
}

/** Numbers become text, and null stands for an argument left out. */
export function textArguments(input: unknown): TextArguments {
  if (typeof input !== 'object' || input === null || Array.isArray(input))
    throw new ToolRefusal('The arguments must be a JSON object.');
  const given = Object.entries(input).filter(([, value]) => value !== null && value !== undefined);
  return Object.fromEntries(
    given.map(([key, value]) => [key, typeof value === 'string' ? value : JSON.stringify(value)]),
  );
}

/** Runs a tool, and words its result or its refusal for the agent. */
export async function answerCall(call: ToolCall, run: () => unknown): Promise<ToolMessage> {
  try {
    const result = await run();
    const content = typeof result === 'string' ? result : JSON.stringify(result);
    return { role: 'tool', tool_call_id: call.id, content };
  } catch (error) {
    if (!(error instanceof ToolRefusal)) throw error;
    return { role: 'tool', tool_call_id: call.id, content: error.message, is_error: true };
  }
}
