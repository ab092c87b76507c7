import type {
  Api,
  AssistantMessage,
  ContentPart,
  Message,
  MessageToolCall,
  ModelRequest,
  NativeTurn,
  ToolMessage,
  UserMessage,
} from '@daa/spec';
import { documentBlock, documentOf } from './documents.ts';
import { callIdMapper, portableToolName, type CallIdRule } from './identifiers.ts';

export interface Destination {
  api: Api;
  callIds: CallIdRule;
  hasRichResults?: boolean;
  readsOptionalBlocks: boolean;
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
    function: { name: portableToolName(call.function.name), arguments: call.function.arguments || '{}' },
  });

  for (const given of request.messages) {
    const message = withOwnParts(given, destination);
    if (!message) continue;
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
  return {
    ...request,
    messages: destination.hasRichResults ? messages : moveToolFiles(messages),
    ...handOverTools(request, destination.api),
  };
}

/** Another API's block becomes this one's, if it is a PDF, or else its text. A message that leaves nothing goes. */
function withOwnParts(message: Message, { api, readsOptionalBlocks }: Destination): Message | undefined {
  const isForeign = (part: ContentPart): boolean =>
    part.type === 'text' &&
    !!part.native &&
    (part.native.api !== api || (!!part.native.isOptional && !readsOptionalBlocks));
  if (!Array.isArray(message.content) || (message.content.length > 0 && !message.content.some(isForeign)))
    return message;
  const content = message.content.flatMap((part): ContentPart[] => {
    if (part.type !== 'text' || !isForeign(part)) return [part];
    const pdf = documentOf(part.native!);
    return pdf || part.text ? [{ ...part, native: pdf && { api, block: documentBlock(api, pdf) } }] : [];
  });
  const isEmptied =
    content.length === 0 && message.role !== 'tool' && message.role !== 'assistant' && !message.vendorFields?.[api];
  return isEmptied ? undefined : ({ ...message, content } as Message);
}

function handOverTools({ tools, toolChoice, vendorFields }: ModelRequest, api: Api): Partial<ModelRequest> {
  if (!tools?.length) {
    if (vendorFields?.[api]?.tools) return { tools: undefined };
    return { tools: undefined, toolChoice: undefined, parallelToolCalls: undefined };
  }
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
  return partsOf(message).filter((part) => part.type !== 'text' || part.native || /\S/.test(part.text));
}

export function isPlainText(part: ContentPart): boolean {
  return part.type === 'text' && !part.native;
}

/** The block that stands for a whole message, where it has one. */
export function itemOf({ content }: Message): Record<string, unknown> | undefined {
  const first = Array.isArray(content) ? content[0] : undefined;
  return first?.type === 'text' && first.native?.isItem ? first.native.block : undefined;
}

/** For APIs whose tool results hold only text: moves their files to a user message after the turn's last result. */
function moveToolFiles(messages: readonly Message[]): Message[] {
  const moved: Message[] = [];
  let files: ContentPart[] = [];
  for (const [index, message] of messages.entries()) {
    moved.push(message);
    if (message.role !== 'tool') continue;
    files.push(...partsOf(message).filter((part) => !isPlainText(part)));
    if (files.length === 0 || messages[index + 1]?.role === 'tool') continue;
    moved.push({ role: 'user', content: [{ type: 'text', text: 'Files from the tool results:' }, ...files] });
    files = [];
  }
  return moved;
}
