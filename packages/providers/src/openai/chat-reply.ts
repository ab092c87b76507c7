import { parseArguments, type FinishReason } from '@daa/spec';
import type { CompletionUsage } from 'openai/resources/completions';
import type { Draft, DraftCall } from '../core/draft.ts';
import { disjointUsage, throwIfError } from './server.ts';

interface CallPiece {
  index?: number;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown };
}

interface Piece {
  content?: string | { type: string; text?: string }[] | null;
  refusal?: string | null;
  reasoning_content?: string | null;
  reasoning?: string | null;
  tool_calls?: CallPiece[] | null;
}

/** A completion or a chunk of one. It is looser than the SDK's types, as compatible servers are. */
export interface ChatReply {
  id?: string;
  error?: Parameters<typeof throwIfError>[0];
  usage?: (CompletionUsage & { prompt_cache_hit_tokens?: number }) | null;
  choices?: {
    message?: Piece;
    delta?: Piece;
    finish_reason?: string | null;
    logprobs?: { content?: { logprob: number }[] | null } | null;
  }[];
}

const FINISH_REASONS = new Map<string, FinishReason>([
  ['stop', 'stop'],
  ['eos', 'stop'],
  ['eos_token', 'stop'],
  ['end_turn', 'stop'],
  ['stop_sequence', 'stop'],
  ['tool_calls', 'tool-calls'],
  ['function_call', 'tool-calls'],
  ['length', 'length'],
  ['model_length', 'length'],
  ['content_filter', 'refusal'],
]);

export class ChatReader {
  readonly #draft: Draft;
  /** The latest call at each index of the stream. */
  readonly #open = new Map<number, { givenId: CallPiece['id']; call: DraftCall }>();

  constructor(draft: Draft) {
    this.#draft = draft;
  }

  readWhole(reply: ChatReply | undefined): void {
    throwIfError(reply?.error);
    const choice = reply?.choices?.[0];
    if (!choice?.message) throw new SyntaxError('it is not a chat completion. Check baseUrl');
    const calls = choice.message.tool_calls?.map((call, index) => ({ ...call, index }));
    const delta = { ...choice.message, tool_calls: calls };
    this.readChunk({ ...reply, choices: [{ ...choice, delta, finish_reason: choice.finish_reason || 'stop' }] });
  }

  readChunk({ id, usage, choices }: ChatReply): void {
    const draft = this.#draft;
    const { delta, finish_reason: finish, logprobs } = choices?.[0] ?? {};
    draft.progress();
    draft.responseId ||= id;
    if (usage) {
      draft.usage = disjointUsage({
        prompt: usage.prompt_tokens,
        cached: usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens,
        cacheWrite: usage.prompt_tokens_details?.cache_write_tokens,
        completion: usage.completion_tokens,
        reasoning: usage.completion_tokens_details?.reasoning_tokens,
        total: usage.total_tokens,
      });
    }
    if (delta) this.#readPiece(delta);
    for (const { logprob } of logprobs?.content ?? []) (draft.logprobs ??= []).push(logprob);
    if (finish) draft.finish(FINISH_REASONS.get(finish) ?? 'other', finish);
  }

  #readPiece({ content, refusal, tool_calls: calls, reasoning_content, reasoning }: Piece): void {
    const draft = this.#draft;
    const thought = reasoning_content || reasoning;
    if (thought) {
      draft.reasoning += thought;
      draft.nativeBlocks = [{ [reasoning_content ? 'reasoning_content' : 'reasoning']: draft.reasoning }];
    }
    if (typeof content === 'string') draft.addText(content);
    else for (const part of content ?? []) if (part.type === 'text') draft.addText(part.text);
    draft.addRefusal(refusal);
    for (const call of calls ?? []) this.#readCall(call);
  }

  /** Some servers give every call the index 0, so a new id, or a name after whole arguments, also opens a call. */
  #readCall({ index = 0, id, function: piece }: CallPiece): void {
    const given = piece?.arguments ?? '';
    const text = typeof given === 'string' ? given : JSON.stringify(given);
    let open = this.#open.get(index);
    const hasNewId = id && id !== open?.givenId;
    if (!open || (piece?.name && (hasNewId || (text.startsWith('{') && isWhole(open.call.arguments))))) {
      open = { givenId: id, call: this.#draft.addCall(id, piece?.name ?? '') };
      this.#open.set(index, open);
    }
    this.#draft.addArguments(open.call, text);
  }
}

function isWhole(argumentsText: string): boolean {
  return argumentsText.trimEnd().endsWith('}') && typeof parseArguments(argumentsText) === 'object';
}
