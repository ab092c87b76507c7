import { hash } from 'node:crypto';
import type { ModelRequest } from '@daa/spec';

export interface SampleLimits {
  /** Conversations are kept until they hold this many steps. */
  steps: number;
  /** Or until they hold this many characters, counting what they share once. */
  characters: number;
  seed: number;
}

/** A message or a list of tools, held once however many requests repeat it. */
interface Shared {
  digest: string;
  value: object;
  characters: number;
}

interface Conversation<Step> {
  rank: number;
  steps: { order: number; step: Step }[];
  shared: Set<Shared>;
  /** Its size apart from what may be shared. */
  characters: number;
}

/** How far past its limits a sample grows between two prunings. */
const SLACK = 1.25;
const STEP_OVERHEAD = 1000;
const REFERENCE_SIZE = 8;

/**
 * A uniform sample of whole conversations, in bounded memory. A hash ranks each conversation, and the lowest ranks are
 * kept. So the result does not depend on the order of the log, and a larger sample holds a smaller one.
 */
export class ConversationSample<Step extends { request: ModelRequest }> {
  readonly #limits: SampleLimits;
  readonly #conversations = new Map<string, Conversation<Step>>();
  readonly #byDigest = new Map<string, Shared>();
  readonly #byIdentity = new WeakMap<object, Shared>();
  #cutoff = Infinity;
  #order = 0;
  #size = { steps: 0, characters: 0 };
  #pruneAt: { steps: number; characters: number };

  constructor(limits: SampleLimits) {
    this.#limits = limits;
    this.#pruneAt = limits;
  }

  /** Whether some conversation has been left out. */
  get isPartial(): boolean {
    return this.#cutoff < Infinity;
  }

  admits(key: string): boolean {
    return !this.isPartial || this.#rankOf(key) < this.#cutoff;
  }

  /** `characters` is the size of what the step holds besides its request. */
  add(key: string, step: Step, characters: number): void {
    const conversation = this.#conversations.get(key) ?? {
      rank: this.#rankOf(key),
      steps: [],
      shared: new Set(),
      characters: 0,
    };
    this.#conversations.set(key, conversation);
    const { messages, tools } = step.request;
    step.request = {
      ...step.request,
      messages: messages.map((message) => this.#share(message, conversation)),
      ...(tools && { tools: this.#share(tools, conversation) }),
    };
    const own = characters + STEP_OVERHEAD + messages.length * REFERENCE_SIZE;
    conversation.steps.push({ order: this.#order++, step });
    conversation.characters += own;
    this.#size.characters += own;
    if (++this.#size.steps > this.#pruneAt.steps || this.#size.characters > this.#pruneAt.characters) this.#prune();
  }

  /** The steps of the sample, in the order in which they came. */
  steps(): Step[] {
    this.#prune();
    const steps = [...this.#conversations.values()].flatMap((conversation) => conversation.steps);
    return steps.sort((first, second) => first.order - second.order).map(({ step }) => step);
  }

  #rankOf(key: string): number {
    return parseInt(hash('sha1', `${this.#limits.seed}:${key}`).slice(0, 13), 16);
  }

  #share<Value extends object>(value: Value, conversation: Conversation<Step>): Value {
    let shared = this.#byIdentity.get(value);
    if (!shared) {
      const text = JSON.stringify(value);
      shared = { digest: hash('sha256', text, 'base64'), value, characters: text.length };
    }
    if (!this.#byDigest.has(shared.digest)) {
      this.#byDigest.set(shared.digest, shared);
      this.#size.characters += shared.characters;
    }
    const held = this.#byDigest.get(shared.digest)!;
    this.#byIdentity.set(value, held);
    conversation.shared.add(held);
    return held.value as Value;
  }

  #prune(): void {
    const ranked = [...this.#conversations].sort(([, first], [, second]) => first.rank - second.rank);
    const size = { steps: 0, characters: 0 };
    this.#conversations.clear();
    this.#byDigest.clear();
    this.#size = size;
    for (const [key, conversation] of ranked) {
      if (size.steps >= this.#limits.steps || size.characters >= this.#limits.characters) {
        this.#cutoff = conversation.rank;
        break;
      }
      this.#conversations.set(key, conversation);
      size.steps += conversation.steps.length;
      size.characters += conversation.characters;
      for (const shared of conversation.shared) {
        if (!this.#byDigest.has(shared.digest)) size.characters += shared.characters;
        this.#byDigest.set(shared.digest, shared);
      }
    }
    this.#pruneAt = {
      steps: Math.max(size.steps, this.#limits.steps) * SLACK,
      characters: Math.max(size.characters, this.#limits.characters) * SLACK,
    };
  }
}
