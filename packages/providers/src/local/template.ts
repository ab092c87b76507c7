import { randomUUID } from 'node:crypto';
import { parseArguments, textOf, type Message, type ToolCall } from '@daa/spec';

const CALL_OPENS = '<tool_call>';
const CALL_CLOSES = '</tool_call>';

export interface TemplateMessage {
  role: string;
  content: string;
  tool_call_id?: string;
  tool_calls?: { id: string; type: 'function'; function: { name: string; arguments: unknown } }[];
}

/** Whether a chat template lists tools, and has the model call them as JSON in `<tool_call>` tags. */
export function supportsTools(template: string): boolean {
  return /\btools\b/.test(template) && template.includes(CALL_OPENS) && !template.includes('<function=');
}

/** A template without tools would drop the calls in a history, so for it they are written out as text. */
export function templateMessages(messages: readonly Message[], hasTools: boolean): TemplateMessage[] {
  return messages.map((message): TemplateMessage => {
    const content = textOf(message);
    if (message.role === 'tool') {
      return hasTools
        ? { role: 'tool', content, tool_call_id: message.tool_call_id }
        : { role: 'user', content: `Tool result: ${content}` };
    }
    if (message.role !== 'assistant' || !message.tool_calls?.length)
      return { role: message.role === 'developer' ? 'system' : message.role, content };

    const calls = message.tool_calls.map(({ id, type, function: call }) => ({
      id,
      type,
      function: { name: call.name, arguments: parseArguments(call.arguments) },
    }));
    if (hasTools) return { role: 'assistant', content, tool_calls: calls };
    const written = calls.map((call) => `Tool call: ${JSON.stringify(call.function)}`);
    return { role: 'assistant', content: [content, ...written].join('\n').trimStart() };
  });
}

// A call that does not parse keeps its text and has no name, so that it fails the schema check and cannot pass as prose.
function toolCallOf(json: string): ToolCall {
  const id = `call_${randomUUID().replaceAll('-', '')}`;
  const call = parseArguments(json) as { name?: unknown; arguments?: unknown } | null;
  if (typeof call?.name !== 'string') return { id, name: '', arguments: json.trim() };
  const input = call.arguments ?? {};
  return { id, name: call.name, arguments: typeof input === 'string' ? parseArguments(input) : input };
}

export function splitToolCalls(reply: string): { text: string; toolCalls: ToolCall[] } {
  const [opening = '', ...sections] = reply.split(CALL_OPENS);
  if (sections.length === 0) return { text: reply, toolCalls: [] };
  const parts = sections.map((section) => section.split(CALL_CLOSES));
  return {
    text: [opening, ...parts.flatMap((part) => part.slice(1))].join('').trim(),
    toolCalls: parts.map(([json = '']) => toolCallOf(json)),
  };
}
