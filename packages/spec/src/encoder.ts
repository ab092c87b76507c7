import { isSystem, textOf, type Message } from './conversation.ts';
import type { ModelRequest } from './model.ts';

/** A conversation as an encoder reads it. Boilerplate is kept apart so that it cannot swamp the task. */
export interface Trace {
  /** The latest user message. */
  task: string;
  /** Every message but the system's, oldest first. A growing conversation only appends to it. */
  steps: readonly string[];
  /** The system prompt and the tools' names and descriptions. */
  readonly context: string;
}

export interface Encoding {
  /** A summary of the trace, `Encoder.stateSize` numbers long. */
  state: Float32Array;
  /** An embedding of the task alone, `Encoder.embeddingSize` numbers long. */
  embedding: Float32Array;
  /** From 0 (easy) to 1 (hard). */
  complexity: number;
}

export interface Encoder {
  /** Policies pin it, so it must change whenever the encodings do. */
  readonly id: string;
  readonly stateSize: number;
  readonly embeddingSize: number;
  /** A quicker encoder that training uses in this one's place. A policy may pin either. */
  readonly quick?: Encoder;
  encode(trace: Trace, options?: { signal?: AbortSignal }): Promise<Encoding>;
}

/** The form of an encoder that a policy pins. */
export function encoderPinnedAs(id: string | undefined, encoder: Encoder): Encoder {
  return encoder.quick && encoder.quick.id === id ? encoder.quick : encoder;
}

export function traceOf({ messages, tools = [] }: Pick<ModelRequest, 'messages' | 'tools'>): Trace {
  const latestUser = messages.findLast((message) => message.role === 'user');
  return {
    task: latestUser ? textOf(latestUser) : '',
    steps: messages.filter((message) => !isSystem(message)).map(stepText),
    // Joined when it is read: training keeps a trace for every step, and each would hold a copy of the prefix.
    get context() {
      const toolLines = tools.map((tool) => `${tool.function.name}: ${tool.function.description ?? ''}`);
      return [...messages.filter(isSystem).map(textOf), ...toolLines].join('\n');
    },
  };
}

function stepText(message: Message): string {
  if (message.role !== 'assistant' || !message.tool_calls?.length) return textOf(message);
  const calls = message.tool_calls.map((call) => `${call.function.name}(${call.function.arguments})`);
  return [textOf(message), ...calls].join('\n').trimStart();
}
