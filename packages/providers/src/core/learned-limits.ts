import { countImages, type AssistantMessage, type ModelRequest } from '@daa/spec';
import type { Failure } from './failures.ts';

const NO_IMAGES =
  /(not|n't) support (image inputs?|images|vision|multimodal)|image input is not supported|not a multimodal model|image_url is only supported/i;
const NEEDS_REASONING = /missing .?reasoning_content|reasoning_content.{0,60}(must be passed|is missing)/i;

/** Kinds of request that a server has said it cannot take, so that it is not asked them again. */
export class LearnedLimits {
  readonly #hasOwnReasoning: (message: AssistantMessage) => boolean;
  #readsImages = true;
  #needsReasoning = false;

  constructor(hasOwnReasoning: (message: AssistantMessage) => boolean) {
    this.#hasOwnReasoning = hasOwnReasoning;
  }

  /** Returns whether the failure states such a limit. */
  learnFrom({ message, status }: Failure): boolean {
    if (status === undefined) return false;
    if (NO_IMAGES.test(message)) this.#readsImages = false;
    else if (NEEDS_REASONING.test(message)) this.#needsReasoning = true;
    else return false;
    return true;
  }

  declines({ messages }: ModelRequest): string | undefined {
    if (!this.#readsImages && countImages(messages) > 0) return 'it does not read images';
    if (!this.#needsReasoning) return undefined;
    const currentTurn = messages.slice(messages.findLastIndex(({ role }) => role === 'user') + 1);
    const lacksReasoning = currentTurn.some(
      (message) => message.role === 'assistant' && message.tool_calls?.length && !this.#hasOwnReasoning(message),
    );
    return lacksReasoning ? 'it needs its own reasoning with each tool call of the current turn' : undefined;
  }
}
