import { hash } from 'node:crypto';
import { countImages, type Api, type AssistantMessage, type ModelRequest } from '@daa/spec';
import { LRUCache } from 'lru-cache';
import type { Feature } from './features.ts';
import { isLasting, refusedRequirement, type Refusal } from './refusals.ts';

const NO_IMAGES =
  /(not|n't) support (image inputs?|images|vision|multimodal)|image input is not supported|not a multimodal model|image_url is only supported|unknown variant .image_url|no endpoints found that support image/i;
const NO_TOOLS = /does not support tools|no endpoints found that support tool use|tool choice requires --enable/i;
const NEEDS_REASONING = /missing .?reasoning_content|reasoning_content.{0,60}(must be passed|is missing)/i;
const REMEMBERED = 64;

/** What a server has said it cannot take, so that it is not sent the same again. */
export class LearnedLimits {
  readonly #lacked = new LRUCache<string, Feature[]>({ max: REMEMBERED });
  /** With their values, so that one client's mistake does not keep the model from others. */
  readonly #refusedFields = new LRUCache<string, true>({ max: REMEMBERED });
  #readsImages = true;
  #callsTools = true;
  #needsReasoning = false;

  lackedFeatures(request: ModelRequest): Feature[] {
    return (this.#lacked.size > 0 && this.#lacked.get(situationOf(request))) || [];
  }

  /** Notes the features without which a refused request went through. */
  learnFeatures(request: ModelRequest, features: Feature[]): void {
    const all = new Set([...this.lackedFeatures(request), ...features.filter(isLasting)]);
    this.#lacked.set(situationOf(request), [...all]);
  }

  /** Returns whether a refusal that nothing mends names a kind of request that the model cannot take at all. */
  learnFrom(refusal: Refusal): boolean {
    const { message, request, api } = refusal;
    const field = refusedRequirement(refusal);
    if (NO_IMAGES.test(message)) this.#readsImages = false;
    else if (NO_TOOLS.test(message)) this.#callsTools = false;
    else if (NEEDS_REASONING.test(message)) this.#needsReasoning = true;
    else if (field) this.#refusedFields.set(fieldKey(request, api, field), true);
    else return false;
    return true;
  }

  declines(request: ModelRequest, ownTurn: (message: AssistantMessage) => unknown): string | undefined {
    const { messages, tools, source } = request;
    if (!this.#readsImages && countImages(messages) > 0) return 'it does not read images';
    if (!this.#callsTools && tools?.length) return 'it does not call tools';
    const field =
      this.#refusedFields.size > 0 &&
      source?.requires?.find((name) => this.#refusedFields.has(fieldKey(request, source.api, name)));
    if (field) return `its server does not take "${field}"`;
    if (!this.#needsReasoning) return undefined;
    const currentTurn = messages.slice(messages.findLastIndex(({ role }) => role === 'user') + 1);
    const lacksReasoning = currentTurn.some(
      (message) => message.role === 'assistant' && message.tool_calls?.length && !ownTurn(message),
    );
    return lacksReasoning ? 'it needs its own reasoning with each tool call of the current turn' : undefined;
  }
}

function fieldKey({ vendorFields }: ModelRequest, api: Api, name: string): string {
  return hash('sha256', JSON.stringify([name, vendorFields?.[api]?.[name]]));
}

/** What a model takes depends on whether it has tools and whether it reasons, which a vendor's field may set. */
function situationOf({ reasoningEffort, tools, vendorFields = {} }: ModelRequest): string {
  const fields = Object.values(vendorFields).map((given) => [
    Object.keys(given),
    (given.thinking as { type?: unknown } | undefined)?.type,
    (given.generationConfig as { thinkingConfig?: unknown } | undefined)?.thinkingConfig,
    given.service_tier,
  ]);
  return hash('sha1', JSON.stringify([reasoningEffort, Boolean(tools?.length), fields]));
}
