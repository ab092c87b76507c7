import {
  nativePartsOf,
  type Answer,
  type AssistantMessage,
  type Model,
  type ModelRequest,
  type NativeTurn,
} from '@daa/spec';
import type { Adapter, Connection, Line } from './adapter.ts';
import { CacheMarker, isClaude } from './cache-marks.ts';
import { DOCUMENT, documentOf } from './documents.ts';
import type { Form } from './draft.ts';
import { effortOf, leaveOut, type Feature } from './features.ts';
import { handOver } from './history.ts';
import { SHORT_CALL_ID } from './identifiers.ts';
import { isOwnTurn, isThinking, TurnMemory } from './native-turns.ts';
import type { ModelSettings } from './settings.ts';

/** A request as it is sent. */
export interface Translation extends Form {
  adapter: Adapter;
  body: unknown;
  headers: Record<string, string> | undefined;
}

function turnsThinkingOff({ vendorFields }: ModelRequest): boolean {
  return (vendorFields?.anthropic?.thinking as { type?: unknown } | undefined)?.type === 'disabled';
}

/** Puts a request from any client, with turns from any vendor, into the form that one model takes. */
export class Translator {
  readonly #model: Model;
  readonly #settings: ModelSettings;
  readonly #line: Pick<Line, 'apiFor'>;
  readonly #turns = new TurnMemory();
  readonly #marker = new CacheMarker();

  constructor(model: Model, settings: ModelSettings, line: Pick<Line, 'apiFor'>) {
    this.#model = model;
    this.#settings = settings;
    this.#line = line;
  }

  /** Names something in the request that only another API can carry. */
  obstacle(request: ModelRequest): string | undefined {
    const { source, messages, vendorFields } = request;
    const api = this.#line.apiFor(request);
    const stored = vendorFields?.['openai-responses'];
    if (api !== 'openai-responses' && (stored?.previous_response_id ?? stored?.conversation))
      return 'the history is stored at another vendor';
    // OpenAI reads PDFs through either of its APIs.
    const isSameVendor = this.#model.provider === 'openai' && source?.api.startsWith('openai');
    const required = source?.api !== api && source?.requires?.find((name) => name !== DOCUMENT || !isSameVendor);
    if (required) return `"${required}" needs a model that speaks the ${source?.api} API`;
    const part = nativePartsOf(messages).find(
      (native) => native.api !== api && !native.isOptional && !documentOf(native),
    );
    return part && `a block in the conversation needs a model that speaks the ${part.api} API`;
  }

  translate(given: ModelRequest, connection: Connection, stream: boolean, lacked: Feature[]): Translation {
    const obstacle = this.obstacle(given);
    if (obstacle) throw new Error(obstacle);
    const without = new Set(lacked);
    const adapter = connection.adapters[this.#line.apiFor(given, without)]!;
    const { api, hasRichResults } = adapter;
    const request =
      api === 'anthropic' || given.reasoningEffort || !turnsThinkingOff(given)
        ? given
        : { ...given, reasoningEffort: 'none' };
    for (const feature of adapter.lacks({ ...request, reasoningEffort: effortOf(request, without) }))
      without.add(feature);
    // The reply to such a request is passed on as it is, so it must hold nothing that the client did not ask for.
    if (request.source?.requires) without.add('logprobs');
    const { modelId, capabilities } = this.#model;
    let handed = handOver(request, {
      api,
      hasRichResults,
      // Other vendors serve Anthropic's API too, without its own blocks.
      readsOptionalBlocks: !without.has('optionalBlocks') && (api !== 'anthropic' || isClaude(modelId)),
      callIds: without.has('longCallIds') ? SHORT_CALL_ID : adapter.callIds,
      nativeFor: (message) => this.#nativeFor(message, adapter, without.has('nativeTurns')),
    });
    handed.maxOutputTokens &&= Math.min(handed.maxOutputTokens, capabilities.maxOutputTokens ?? Infinity);
    const addsMarks = this.#settings.cacheMarks !== false && !without.has('addedMarks');
    if (addsMarks && (api === 'anthropic' || isClaude(modelId))) handed = this.#marker.mark(given, handed, api);
    const reduced = leaveOut(handed, without, api);
    const body = adapter.encode(reduced, { stream: stream && !without.has('stream'), without });
    const isSameProtocol = request.source?.api.split('-')[0] === api.split('-')[0];
    const headers = isSameProtocol ? request.source?.headers : undefined;
    return { request, api, sentFields: reduced.vendorFields?.[api], adapter, body, without, headers };
  }

  ownTurn(message: AssistantMessage, request: ModelRequest, connection: Connection): NativeTurn | undefined {
    return this.#nativeFor(message, connection.adapters[this.#line.apiFor(request)]!, false);
  }

  remember(answer: Answer): void {
    this.#turns.remember(answer);
  }

  #nativeFor(message: AssistantMessage, adapter: Adapter, isRefused: boolean): NativeTurn | undefined {
    const turn = message.native ?? this.#turns.recall(message);
    if (turn?.api !== adapter.api) return undefined;
    if (!isRefused && isOwnTurn(turn, adapter.endpoint, this.#model.modelId)) return turn;
    const blocks = adapter.salvage?.(turn.blocks);
    return blocks && { api: turn.api, blocks: isRefused ? blocks.filter((block) => !isThinking(block)) : blocks };
  }
}
