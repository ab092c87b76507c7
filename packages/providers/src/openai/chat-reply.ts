import { parseArguments, toolFeeUsd, type FinishReason } from '@daa/spec';
import type { CompletionUsage } from 'openai/resources/completions';
import type { Draft, DraftCall } from '../core/draft.ts';
import { isFailedFinish, throwIfError } from '../core/failures.ts';
import type { Json } from '../core/json.ts';
import { disjointUsage } from './server.ts';

interface CallPiece {
  index?: number;
  id?: string | null;
  type?: string | null;
  function?: { name?: string | null; arguments?: unknown };
  /** Gemini's signature. */
  extra_content?: Json | null;
}

interface Piece {
  content?: string | { type: string; text?: string }[] | null;
  refusal?: string | null;
  reasoning_content?: string | null;
  reasoning?: string | null;
  reasoning_details?: Json[] | null;
  tool_calls?: CallPiece[] | null;
  function_call?: unknown;
  audio?: unknown;
  images?: unknown[] | null;
}

interface Choice {
  index?: number;
  message?: Piece;
  delta?: Piece;
  error?: unknown;
  finish_reason?: string | null;
  native_finish_reason?: string | null;
  logprobs?: { content?: { logprob: number }[] | null } | null;
}

/** A completion or a chunk of one. It is looser than the SDK's types, as compatible servers are. */
interface ChatReply {
  id?: string;
  error?: unknown;
  service_tier?: string | null;
  usage?:
    | (CompletionUsage & Partial<Record<'prompt_cache_hit_tokens' | 'cache_creation_input_tokens' | 'cost', number>>)
    | null;
  /** Groq's streams have it here, and Moonshot's in the last choice. */
  x_groq?: Pick<ChatReply, 'usage'>;
  choices?: (Choice & Pick<ChatReply, 'usage'>)[];
}

const FINISH_REASONS = new Map<string, FinishReason>([
  ['stop', 'stop'],
  ['eos', 'stop'],
  ['eos_token', 'stop'],
  ['end_turn', 'stop'],
  ['stop_sequence', 'stop'],
  ['tool_calls', 'tool-calls'],
  ['function_call', 'tool-calls'],
  ['tool_use', 'tool-calls'],
  ['complete', 'stop'],
  ['length', 'length'],
  ['max_tokens', 'length'],
  ['model_length', 'length'],
  ['model_context_window_exceeded', 'length'],
  ['content_filter', 'refusal'],
  ['sensitive', 'refusal'],
]);

export class ChatReader {
  readonly #draft: Draft;
  /** The latest call at each index of the stream. */
  readonly #open = new Map<number, { givenId: CallPiece['id']; call: DraftCall }>();
  /** The message's own fields that must go back with it, and then each call's. */
  readonly #native: [Json, ...Json[]] = [{}];
  /** The reply cannot be compared with another's, as when it holds audio. */
  #isOpaque = false;
  /** The choices that have begun and not yet finished. */
  readonly #unfinished = new Set<number>();
  #finish: string | undefined;

  constructor(draft: Draft) {
    this.#draft = draft;
    if (draft.askedFields?.web_search_options) draft.extras.feesUsd = toolFeeUsd('web_search_preview');
  }

  readWhole(reply: ChatReply | undefined): void {
    throwIfError(reply?.error ?? reply?.choices?.[0]?.error);
    if (!reply?.choices?.[0]?.message) throw new SyntaxError('it is not a chat completion. Check baseUrl');
    // Some servers leave out what they do not support, without a word. Such a reply must not pass for a whole one.
    const { n: count = 1, logprobs } = this.#draft.askedFields ?? {};
    const [first] = reply.choices;
    this.#isOpaque =
      reply.choices.length < Number(count) || Boolean(logprobs && first.message?.content && !first.logprobs);
    const choices = reply.choices.map(({ message, ...choice }, index) => ({
      ...choice,
      index,
      delta: { ...message, tool_calls: message?.tool_calls?.map((call, at) => ({ ...call, index: at })) },
      finish_reason: choice.finish_reason || 'stop',
    }));
    this.readChunk({ ...reply, choices });
  }

  readonly readChunk = (chunk: ChatReply): void => {
    const draft = this.#draft;
    const { id, choices, service_tier } = chunk;
    const usage = chunk.usage ?? chunk.x_groq?.usage ?? choices?.[0]?.usage;
    draft.progress();
    draft.responseId ||= id;
    if (service_tier) draft.extras.service = { service_tier };
    if (usage) this.#readUsage(usage);
    for (const { index = 0, error, finish_reason: finish, native_finish_reason: nativeFinish } of choices ?? []) {
      throwIfError(error);
      const failure = [finish, nativeFinish].find(isFailedFinish);
      if (failure) return draft.finish('failed', failure);
      if (finish) this.#unfinished.delete(index);
      else if (!this.#finish || index > 0) this.#unfinished.add(index);
    }
    if (draft.relaysChunks && choices?.length) {
      for (const { function: call } of choices.flatMap((choice) => choice.delta?.tool_calls ?? []))
        if (call?.name) call.name = draft.toolName(call.name);
      draft.relay('chunk', chunk as Json);
    }
    const { delta, finish_reason: finish, logprobs } = choices?.find(({ index }) => !index) ?? {};
    if (delta) this.#readPiece(delta);
    for (const { logprob } of logprobs?.content ?? []) (draft.logprobs ??= []).push(logprob);
    this.#finish = finish || this.#finish;
    if (this.#finish && this.#unfinished.size === 0)
      draft.finish(
        this.#isOpaque ? 'other' : (FINISH_REASONS.get(this.#finish.toLowerCase()) ?? 'other'),
        this.#finish,
      );
  };

  #readUsage(usage: NonNullable<ChatReply['usage']>): void {
    const { prompt_tokens_details: prompt, completion_tokens_details: completion } = usage;
    this.#draft.usage = disjointUsage({
      prompt: usage.prompt_tokens,
      cached: prompt?.cached_tokens ?? usage.prompt_cache_hit_tokens,
      cacheWrite: prompt?.cache_write_tokens ?? usage.cache_creation_input_tokens,
      completion: usage.completion_tokens,
      reasoning: completion?.reasoning_tokens,
      total: usage.total_tokens,
    });
    this.#draft.extras.mediaTokens = { audioInput: prompt?.audio_tokens, audioOutput: completion?.audio_tokens };
    if (typeof usage.cost === 'number') this.#draft.extras.billedUsd = usage.cost;
  }

  #readPiece(piece: Piece): void {
    const draft = this.#draft;
    const { content, reasoning_content, reasoning, reasoning_details: details } = piece;
    const [thoughts] = this.#native;
    draft.addReasoning(reasoning_content || reasoning);
    // DeepSeek wants even empty reasoning back.
    if (typeof reasoning_content === 'string' && !reasoning) thoughts.reasoning_content = draft.reasoning;
    else if (reasoning) thoughts[reasoning_content ? 'reasoning_content' : 'reasoning'] = draft.reasoning;
    for (const detail of details ?? []) addDetail((thoughts.reasoning_details ??= []) as Json[], detail);
    if (details?.length || thoughts.reasoning_content !== undefined || reasoning) draft.nativeBlocks = this.#native;
    if (piece.function_call ?? piece.audio ?? piece.images?.length) this.#isOpaque = draft.hasOutput = true;
    if (typeof content === 'string') draft.addText(content);
    else for (const part of content ?? []) if (part.type === 'text') draft.addText(part.text);
    draft.addRefusal(piece.refusal);
    for (const call of piece.tool_calls ?? []) {
      if (call.function) this.#readCall(call);
      else if (call.type !== 'function' && call.id) this.#isOpaque = draft.hasOutput = true;
    }
  }

  /** Some servers give every call the index 0, so a new id, or a name after whole arguments, also opens a call. */
  #readCall({ index = 0, id, function: piece, extra_content }: CallPiece): void {
    const given = piece?.arguments ?? '';
    const text = typeof given === 'string' ? given : JSON.stringify(given);
    let open = this.#open.get(index);
    const hasNewId = id && id !== open?.givenId;
    if (!open || (piece?.name && (hasNewId || (text.startsWith('{') && isWhole(open.call.arguments))))) {
      open = { givenId: id, call: this.#draft.addCall(id, piece?.name ?? '') };
      this.#open.set(index, open);
    }
    this.#draft.addArguments(open.call, text);
    if (!extra_content) return;
    while (this.#native.length <= open.call.index) this.#native.push({});
    this.#native[open.call.index + 1] = { extra_content };
    this.#draft.nativeBlocks = this.#native;
  }
}

/** OpenRouter streams each readable detail in pieces, and must be sent it whole. */
function addDetail(details: Json[], piece: Json): void {
  const last = details.at(-1);
  const field = piece.type === 'reasoning.text' ? 'text' : piece.type === 'reasoning.summary' ? 'summary' : undefined;
  if (!field || !last || last.type !== piece.type || last.index !== piece.index) return void details.push({ ...piece });
  last[field] = [last[field], piece[field]].join('');
  last.signature = piece.signature || last.signature;
}

function isWhole(argumentsText: string): boolean {
  return argumentsText.trimEnd().endsWith('}') && typeof parseArguments(argumentsText) === 'object';
}
