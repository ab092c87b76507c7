import type {
  AssistantMessage,
  ContentPart,
  Message,
  MessageToolCall,
  ModelRequest,
  NativeTurn,
  ToolMessage,
  UserMessage,
} from '@daa/spec';
import { callIdMapper, portableToolName, type CallIdRule } from './identifiers.ts';

export interface Destination {
  callIds: CallIdRule;
  /** The native turn that the destination can read back, if any. */
  nativeFor(message: AssistantMessage): NativeTurn | undefined;
}

const MISSING_RESULT = 'No result was given for this call.';

/**
 * Makes a conversation from any source fit to send: ids and names that the API accepts, no foreign native turn, and
 * each turn's tool calls followed at once by one result each, in the order called.
 */
export function handOver(request: ModelRequest, destination: Destination): ModelRequest {
  const mapId = callIdMapper(destination.callIds);
  const messages: Message[] = [];
  /** The places in `messages` that are held for the latest calls' results, by each call's original id. */
  let awaited = new Map<string, number[]>();

  const handOverCall = (call: MessageToolCall): MessageToolCall => ({
    ...call,
    id: mapId(call.id),
    function: { name: portableToolName(call.function.name), arguments: call.function.arguments },
  });

  for (const message of request.messages) {
    if (message.role === 'assistant') {
      const calls = message.tool_calls?.length ? message.tool_calls.map(handOverCall) : undefined;
      messages.push({ ...message, tool_calls: calls, native: destination.nativeFor(message) });
      if (!calls) continue;
      awaited = new Map();
      for (const [index, { id }] of (message.tool_calls ?? []).entries()) {
        if (!awaited.has(id)) awaited.set(id, []);
        awaited.get(id)?.push(messages.length);
        messages.push({ role: 'tool', tool_call_id: calls[index]?.id ?? id, content: MISSING_RESULT, is_error: true });
      }
    } else if (message.role === 'tool') {
      const place = awaited.get(message.tool_call_id)?.shift();
      if (place === undefined) messages.push(orphanAsUserMessage(message));
      else messages[place] = { ...message, tool_call_id: (messages[place] as ToolMessage).tool_call_id };
    } else messages.push(message);
  }
  return { ...request, messages, ...handOverTools(request) };
}

function handOverTools({ tools, toolChoice }: ModelRequest): Partial<ModelRequest> {
  if (!tools?.length) return { tools: undefined, toolChoice: undefined, parallelToolCalls: undefined };
  return {
    tools: tools.map((tool) => ({
      ...tool,
      function: { ...tool.function, name: portableToolName(tool.function.name) },
    })),
    toolChoice: typeof toolChoice === 'object' ? { name: portableToolName(toolChoice.name) } : toolChoice,
  };
}

/** A result whose call is gone, as when a history was trimmed, would be rejected. Its content is still worth having. */
function orphanAsUserMessage(result: ToolMessage): UserMessage {
  return { role: 'user', content: [{ type: 'text', text: 'Result of an earlier tool call:' }, ...partsOf(result)] };
}

export function partsOf({ content }: Message): ContentPart[] {
  if (typeof content !== 'string') return content ?? [];
  return content === '' ? [] : [{ type: 'text', text: content }];
}

/** For APIs that reject blank text. */
export function filledPartsOf(message: Message): ContentPart[] {
  return partsOf(message).filter((part) => part.type !== 'text' || /\S/.test(part.text));
}

/** For APIs whose tool results hold only text: moves their images to a user message after the turn's last result. */
export function moveToolImages(messages: readonly Message[]): Message[] {
  const moved: Message[] = [];
  let images: ContentPart[] = [];
  for (const [index, message] of messages.entries()) {
    moved.push(message);
    if (message.role !== 'tool') continue;
    images.push(...partsOf(message).filter(({ type }) => type === 'image_url'));
    if (images.length === 0 || messages[index + 1]?.role === 'tool') continue;
    moved.push({ role: 'user', content: [{ type: 'text', text: 'Images from the tool results:' }, ...images] });
    images = [];
  }
  return moved;
}
