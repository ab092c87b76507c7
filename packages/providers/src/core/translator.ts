import {
  nativePartsOf,
  type Answer,
  type AssistantMessage,
  type Model,
  type ModelRequest,
  type NativeTurn,
} from '@daa/spec';
import type { Adapter, Connection, Line } from './adapter.ts';
import { isClaude, withCacheMarks } from './cache-marks.ts';
import { DOCUMENT, documentOf } from './documents.ts';
import { leaveOut, type Feature } from './features.ts';
import { handOver } from './history.ts';
import { SHORT_CALL_ID } from './identifiers.ts';
import { isOwnTurn, isThinking, TurnMemory } from './native-turns.ts';
import type { ModelSettings } from './settings.ts';

/** A request as it is sent. */
export interface Translation {
  adapter: Adapter;
  body: unknown;
  headers: Record<string, string> | undefined;
  without: ReadonlySet<Feature>;
}

/** Puts a request from any client, with turns from any vendor, into the form that one model takes. */
export class Translator {
  readonly #model: Model;
  readonly #settings: ModelSettings;
  readonly #line: Pick<Line, 'apiFor'>;
  readonly #turns = new TurnMemory();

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

  translate(request: ModelRequest, connection: Connection, stream: boolean, lacked: Feature[]): Translation {
    const obstacle = this.obstacle(request);
    if (obstacle) throw new Error(obstacle);
    const without = new Set(lacked);
    const adapter = connection.adapters[this.#line.apiFor(request, without)]!;
    const { api, hasRichResults } = adapter;
    for (const feature of adapter.lacks(request)) without.add(feature);
    const { modelId, capabilities } = this.#model;
    let handed = handOver(request, {
      api,
      hasRichResults,
      callIds: without.has('longCallIds') ? SHORT_CALL_ID : adapter.callIds,
      nativeFor: (message) => this.#nativeFor(message, adapter, without.has('nativeTurns')),
    });
    handed.maxOutputTokens &&= Math.min(handed.maxOutputTokens, capabilities.maxOutputTokens ?? Infinity);
    if (this.#settings.cacheMarks !== false && (api === 'anthropic' || isClaude(modelId)))
      handed = withCacheMarks(handed);
    const body = adapter.encode(leaveOut(handed, without, api), { stream: stream && !without.has('stream'), without });
    const isSameProtocol = request.source?.api.split('-')[0] === api.split('-')[0];
    return { adapter, body, without, headers: isSameProtocol ? request.source?.headers : undefined };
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
