import { hash } from 'node:crypto';
import { isSystem, textOf, type ModelRequest } from '@daa/spec';
import { LRUCache } from 'lru-cache';
import type { AutopilotState } from './state.ts';
import type { Kind } from './planner.ts';
import type { Ladders } from './rungs.ts';

/** A context that opens this many of the recent conversations becomes a kind of its own. */
const FREQUENT = { conversations: 3.5, memory: 0.98 };
/** A kind that first appears after this many steps is not the work that the policy was deployed for. */
const OPENING_STEPS = 50;
const MAX_CONTEXTS = 1024;
const MAX_CACHED_CHARACTERS = 2 ** 22;
const ID_LENGTH = 12;
/** Times, dates, counts and ids, which change from one request to the next. */
const VARYING = /[a-f-]{0,40}\d[\da-f-]*/gi;

export function digestOf(text: string): string {
  return hash('sha256', text).slice(0, ID_LENGTH);
}

/** How often something happened lately, in conversations. */
interface Frequency {
  count: number;
  at: number;
}

/**
 * Sorts requests into kinds of work by their context: the system prompt, the tools and the form of answer.
 * Rare contexts share one kind, since none would ever have a record of its own.
 */
export class Kinds {
  readonly #fit: string;
  readonly #ladders: Ladders;
  readonly #isFamiliar: (request: ModelRequest) => boolean;
  readonly #contexts = new LRUCache<string, Frequency & { turns: number }>({ max: MAX_CONTEXTS });
  readonly #digests = new LRUCache<string, string>({
    max: MAX_CONTEXTS,
    maxSize: MAX_CACHED_CHARACTERS,
    sizeCalculation: (_digest, text) => text.length + 1,
  });
  readonly #unfamiliar: Frequency = { count: 0, at: 0 };
  #conversations = 0;

  /** `fit` names the ladder and the models. A change of either leaves the old kinds' records behind. */
  constructor(fit: string, ladders: Ladders, isFamiliar: (request: ModelRequest) => boolean) {
    [this.#fit, this.#ladders, this.#isFamiliar] = [fit, ladders, isFamiliar];
  }

  kindOf(request: ModelRequest, { kinds, total }: AutopilotState): Kind {
    const context = this.#contextOf(request);
    const seen = this.#contexts.get(context) ?? { count: 0, at: 0, turns: Infinity };
    // A request that is longer than the last one in its context most likely carries on that conversation.
    const opens = request.messages.length <= seen.turns;
    if (opens) this.#conversations++;
    seen.turns = request.messages.length;
    this.#contexts.set(context, seen);

    const isFrequent = this.#note(seen, opens);
    let name = isFrequent || total.steps === 0 || `${this.#fit}-${context}` in kinds ? context : 'rare';
    let label = name === 'rare' ? 'rare prompts and tool sets' : labelOf(request);
    const isFamiliar = this.#isFamiliar(request);
    if (!isFamiliar) {
      // A few requests look unfamiliar by chance, and their good record must not vouch for a wave of new work.
      const isWave = this.#note(this.#unfamiliar, opens);
      [name, label] = isWave
        ? [`${name}-new`, `${label}, unlike the training data`]
        : ['stray', 'stray requests unlike the training data'];
    }
    const id = `${this.#fit}-${name}`;
    const isOriginal = (kinds[id]?.firstStep ?? total.steps) - this.#firstStep(kinds, total.steps) < OPENING_STEPS;
    return { id, label, rungs: isFamiliar && isOriginal ? this.#ladders.familiar : this.#ladders.unfamiliar };
  }

  #firstStep(kinds: AutopilotState['kinds'], steps: number): number {
    let first = steps;
    for (const id in kinds) if (id.startsWith(this.#fit)) first = Math.min(first, kinds[id]!.firstStep);
    return first;
  }

  #note(frequency: Frequency, opens: boolean): boolean {
    frequency.count = frequency.count * FREQUENT.memory ** (this.#conversations - frequency.at) + Number(opens);
    frequency.at = this.#conversations;
    return frequency.count >= FREQUENT.conversations;
  }

  #contextOf({ messages, tools = [], responseFormat }: ModelRequest): string {
    let text = `${responseFormat ? 'json' : 'text'} ${tools
      .map((tool) => tool.function.name)
      .sort()
      .join()} `;
    for (const message of messages) {
      if (!isSystem(message)) break;
      text += textOf(message);
    }
    const digest = this.#digests.get(text) ?? digestOf(text.replace(VARYING, '0'));
    this.#digests.set(text, digest);
    return digest;
  }
}

function labelOf({ messages, tools = [], responseFormat }: ModelRequest): string {
  const form =
    tools.length > 0 ? `${tools.length} tool${tools.length > 1 ? 's' : ''}` : responseFormat ? 'JSON' : 'text';
  return ['system', 'developer'].includes(messages[0]!.role) ? `${form}, with a system prompt` : form;
}
