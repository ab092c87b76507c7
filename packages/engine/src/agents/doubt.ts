import { crc32 } from 'node:zlib';
import { textOf, type AssistantMessage, type Message } from '@daa/spec';
import { LRUCache } from 'lru-cache';

// Powers of two, so that sums meet a threshold exactly.
const DOUBT_OF_LONE_ANSWER = 1 / 16;
const DOUBT_PER_DISSENT = 1 / 16;
export const DOUBT_OF_ERROR_SIGNAL = 1 / 4;
const MAX_CONVERSATIONS = 10_000;

/** What an unverified economy answer adds to a run's doubt: less for each vote for it, more for each against. */
export function doubtOfAnswer(votesFor: number, votesAgainst: number): number {
  return DOUBT_OF_LONE_ANSWER / votesFor + DOUBT_PER_DISSENT * votesAgainst;
}

/** Carries doubt between steps that are not part of a `Run`, by recognising the turn that the last step returned. */
export class DoubtMemory {
  readonly #doubts = new LRUCache<string, number>({ max: MAX_CONVERSATIONS });

  recall(messages: readonly Message[]): number {
    const index = messages.findLastIndex((message) => message.role === 'assistant');
    return index === -1 ? 0 : (this.#doubts.get(keyOf(messages, index, messages[index] as AssistantMessage)) ?? 0);
  }

  remember(messages: readonly Message[], reply: AssistantMessage, doubt: number): void {
    const key = keyOf(messages, messages.length, reply);
    if (doubt > 0) this.#doubts.set(key, doubt);
    else this.#doubts.delete(key);
  }
}

function keyOf(messages: readonly Message[], index: number, reply: AssistantMessage): string {
  const prompt = messages[index - 1];
  const ids = reply.tool_calls?.map((call) => call.id).join() ?? '';
  return `${index}:${crc32(prompt ? textOf(prompt) : '')}:${crc32(textOf(reply) + ids)}`;
}
