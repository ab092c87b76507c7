import { randomUUID } from 'node:crypto';
import {
  completionTokens,
  estimatePromptTokens,
  estimateTextTokens,
  parseArguments,
  promptTokens,
  usageOf,
  type Answer,
  type CallOptions,
  type FinishReason,
  type ModelRequest,
  type Usage,
} from '@daa/spec';
import type { Feature } from './features.ts';
import { portableToolName } from './identifiers.ts';
import { StopFilter } from './stop-filter.ts';

export type Reply = Omit<Answer, 'costUsd'>;

export interface DraftCall {
  readonly index: number;
  readonly id: string;
  readonly name: string;
  arguments: string;
}

/** Stands for the output of a call that broke off unstreamed, none of which was seen. */
const ASSUMED_OUTPUT_TOKENS = 250;

const CODE_FENCE = /^```(?:json)?\n(.*)\n```$/s;

/** A reply as it arrives. Streamed or whole, every API's reply is written to one of these. */
export class Draft {
  usage: Usage | undefined;
  responseId: string | undefined;
  logprobs: number[] | undefined;
  /** The turn in wire shape, where it holds something that only its source can read back. */
  nativeBlocks: unknown[] | undefined;
  /** Reasoning that was seen, which counts towards an estimate of usage. */
  reasoning = '';
  /** Whether any of the reply has arrived, which means that the call is billed. */
  hasBegun = false;
  onProgress: (() => void) | undefined;
  onDelta: CallOptions['onDelta'];

  readonly #request: ModelRequest;
  readonly #stopFilter: StopFilter | undefined;
  readonly #unfences: boolean;
  readonly #calls: DraftCall[] = [];
  readonly #callIds = new Set<string>();
  #text = '';
  #isRefusal = false;
  #finish: { reason: FinishReason; raw: string | undefined } | undefined;

  /** `without` is what the model was not sent, and the draft must make up for. */
  constructor(request: ModelRequest, without: ReadonlySet<Feature>, onDelta: CallOptions['onDelta']) {
    this.onDelta = onDelta;
    this.#request = request;
    this.#stopFilter = request.stop && without.has('stop') ? new StopFilter(request.stop) : undefined;
    // What has been streamed cannot be taken back.
    this.#unfences = !onDelta && request.responseFormat !== undefined && without.has('responseFormat');
  }

  /** Notes that another piece of the reply has arrived. */
  progress(): void {
    this.hasBegun = true;
    this.onProgress?.();
  }

  addText(text: string | null | undefined): void {
    if (text) this.#write(this.#stopFilter ? this.#stopFilter.push(text) : text);
  }

  addRefusal(text: string | null | undefined): void {
    if (!text) return;
    this.#isRefusal = true;
    this.addText(text);
  }

  /** Opens a tool call, under the caller's name for the tool and an id that is unique in the reply. */
  addCall(givenId: string | null | undefined, givenName: string): DraftCall {
    const id = givenId && !this.#callIds.has(givenId) ? givenId : `call_${randomUUID().replaceAll('-', '')}`;
    const tool = this.#request.tools?.find((candidate) => portableToolName(candidate.function.name) === givenName);
    const call = { index: this.#calls.length, id, name: tool?.function.name ?? givenName, arguments: '' };
    // Some APIs cannot be told to make one call at a time.
    if (call.index > 0 && this.#request.parallelToolCalls === false) return call;
    this.#calls.push(call);
    this.#callIds.add(id);
    this.onDelta?.({ type: 'tool-call', index: call.index, id, name: call.name });
    return call;
  }

  addArguments(call: DraftCall, text: string | null | undefined): void {
    if (!text || this.#calls[call.index] !== call) return;
    call.arguments += text;
    this.onDelta?.({ type: 'tool-arguments', index: call.index, text });
  }

  finish(reason: FinishReason, raw: string | undefined): void {
    this.#finish = { reason, raw };
  }

  /** The whole reply, or undefined when its finish never came. */
  close(): Reply | undefined {
    if (!this.#finish) return undefined;
    this.#write(this.#stopFilter?.flush());
    const finishReason = this.#finishReason(this.#finish.reason);
    // A tool without parameters may stream no arguments, and clients expect JSON.
    for (const call of this.#calls) if (call.arguments === '') this.addArguments(call, '{}');
    const { usage } = this;
    const hasOutput = this.#text !== '' || this.#calls.length > 0;
    const isReported = usage && promptTokens(usage) > 0 && (completionTokens(usage) > 0 || !hasOutput);
    return {
      text: (this.#unfences && CODE_FENCE.exec(this.#text.trim())?.[1]) || this.#text,
      toolCalls: this.#calls.map(({ id, name, arguments: text }) => ({ id, name, arguments: parseArguments(text) })),
      finishReason,
      rawFinishReason: this.#finish.raw,
      usage: isReported ? usage : this.estimateUsage(),
      ...(!isReported && { usageIsEstimated: true }),
      logprobs: this.logprobs?.length ? this.logprobs : undefined,
      responseId: this.responseId,
    };
  }

  /** What was reported, with estimates for the rest. */
  estimateUsage(): Usage {
    const usage = usageOf(this.usage);
    if (promptTokens(usage) === 0) usage.input = estimatePromptTokens(this.#request);
    const written = this.reasoning + this.#text + this.#calls.map((call) => call.name + call.arguments).join('');
    const output = this.hasBegun ? estimateTextTokens(written) : ASSUMED_OUTPUT_TOKENS;
    const limit = this.#request.maxOutputTokens ?? Infinity;
    usage.output += Math.max(0, Math.min(output, limit) - completionTokens(usage));
    return usage;
  }

  #write(text: string | undefined): void {
    if (!text) return;
    this.#text += text;
    this.onDelta?.({ type: 'text', text });
  }

  #finishReason(given: FinishReason): FinishReason {
    if (this.#isRefusal) return 'refusal';
    const hasCalls = this.#calls.length > 0;
    const endedAtStop = given === 'length' && !hasCalls && this.#stopFilter?.hasStopped;
    if (given !== 'stop' && given !== 'tool-calls' && !endedAtStop) return given;
    return hasCalls ? 'tool-calls' : 'stop';
  }
}
