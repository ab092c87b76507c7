import { crc32 } from 'node:zlib';
import { textOf, type AssistantMessage, type Message, type RunProgress } from '@daa/spec';
import { LRUCache } from 'lru-cache';

const MAX_KEYS = 20_000;

type Carried = Pick<RunProgress, 'doubt' | 'spentUsd'>;

/** Carries doubt and spending between steps that are not part of a `Run`, by recognising the last turn it returned. */
export class Conversations {
  readonly #carried = new LRUCache<string, Carried>({ max: MAX_KEYS });

  recall(messages: readonly Message[]): Carried {
    const known = keysOfLastTurn(messages).map((key) => this.#carried.get(key));
    return known.find((carried) => carried) ?? { doubt: 0, spentUsd: 0 };
  }

  /** Without a reply the step failed, and its cost is charged to the request that will be sent again. */
  remember(messages: readonly Message[], reply: AssistantMessage | undefined, carried: Carried): void {
    const keys = reply ? keysOf(messages, messages.length, reply) : keysOfLastTurn(messages);
    for (const key of keys) this.#carried.set(key, carried);
  }
}

function keysOfLastTurn(messages: readonly Message[]): string[] {
  const index = messages.findLastIndex((message) => message.role === 'assistant');
  return index === -1 ? [] : keysOf(messages, index, messages[index] as AssistantMessage);
}

/** An exact key, and one that still fits once a client has dropped or summarised the start of the history. */
function keysOf(messages: readonly Message[], index: number, reply: AssistantMessage): string[] {
  const checksum = (message: Message | undefined): number => (message ? crc32(textOf(message).trim()) : 0);
  const ids = reply.tool_calls?.map((call) => call.id).join() ?? '';
  const turn = `${checksum(messages[index - 1])}:${checksum(reply)}:${crc32(ids)}`;
  return [`${index}:${checksum(messages.find(({ role }) => role === 'user'))}:${turn}`, turn];
}
