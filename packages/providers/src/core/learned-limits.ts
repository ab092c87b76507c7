import { countImages, type AssistantMessage, type ModelRequest, type NativeTurn } from '@daa/spec';
import { LRUCache } from 'lru-cache';
import type { Failure } from './failures.ts';
import { isLasting, type Feature } from './features.ts';

const NO_IMAGES =
  /(not|n't) support (image inputs?|images|vision|multimodal)|image input is not supported|not a multimodal model|image_url is only supported/i;
const NEEDS_REASONING = /missing .?reasoning_content|reasoning_content.{0,60}(must be passed|is missing)/i;
const REMEMBERED_SITUATIONS = 32;

/** What a server has said it cannot take, so that it is not sent the same again. */
export class LearnedLimits {
  readonly #rejected = new LRUCache<string, Feature[]>({ max: REMEMBERED_SITUATIONS });
  #readsImages = true;
  #needsReasoning = false;

  rejectedFeatures(request: ModelRequest, api: NativeTurn['api']): Feature[] {
    return (this.#rejected.size > 0 && this.#rejected.get(situationOf(request, api))) || [];
  }

  /** Notes the features without which a rejected request went through. */
  learnFeatures(request: ModelRequest, api: NativeTurn['api'], features: Feature[]): void {
    const all = new Set([...this.rejectedFeatures(request, api), ...features.filter(isLasting)]);
    this.#rejected.set(situationOf(request, api), [...all]);
  }

  /** Returns whether the failure names a kind of request that the model cannot take at all. */
  learnFrom({ message, status }: Failure): boolean {
    if (status === undefined) return false;
    if (NO_IMAGES.test(message)) this.#readsImages = false;
    else if (NEEDS_REASONING.test(message)) this.#needsReasoning = true;
    else return false;
    return true;
  }

  declines({ messages }: ModelRequest, ownTurn: (message: AssistantMessage) => unknown): string | undefined {
    if (!this.#readsImages && countImages(messages) > 0) return 'it does not read images';
    if (!this.#needsReasoning) return undefined;
    const currentTurn = messages.slice(messages.findLastIndex(({ role }) => role === 'user') + 1);
    const lacksReasoning = currentTurn.some(
      (message) => message.role === 'assistant' && message.tool_calls?.length && !ownTurn(message),
    );
    return lacksReasoning ? 'it needs its own reasoning with each tool call of the current turn' : undefined;
  }
}

/** What a model takes depends on whether it reasons, which the effort or a vendor's field may set. */
function situationOf({ reasoningEffort, vendorFields }: ModelRequest, api: NativeTurn['api']): string {
  return [api, reasoningEffort, ...Object.keys(vendorFields?.[api] ?? {})].join();
}
