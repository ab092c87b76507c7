import { randomUUID } from 'node:crypto';
import {
  completionTokens,
  estimatePromptTokens,
  estimateTextTokens,
  parseArguments,
  promptTokens,
  usageOf,
  type Answer,
  type Api,
  type CallOptions,
  type FinishReason,
  type ModelRequest,
  type Usage,
  type VendorDelta,
} from '@daa/spec';
import type { Feature } from './features.ts';
import type { Outcome } from './attempt.ts';
import { Deltas } from './deltas.ts';
import type { Failure } from './failures.ts';
import { portableToolName } from './identifiers.ts';
import type { Json } from './json.ts';
import { StopFilter } from './stop-filter.ts';
import type { Extras } from './surcharge.ts';

export type Reply = Omit<Answer, 'costUsd'>;

/** A request, and how it was sent. */
export interface Form {
  request: ModelRequest;
  api: Api;
  /** Those of its `vendorFields` that were sent. */
  sentFields: Json | undefined;
  /** What the model was not sent, and the draft must make up for. */
  without: ReadonlySet<Feature>;
}

export interface DraftCall {
  readonly index: number;
  readonly id: string;
  readonly name: string;
  arguments: string;
}

/** Stands for the output of a call that broke off unstreamed, none of which was seen. */
const ASSUMED_OUTPUT_TOKENS = 250;

const UNFINISHED: Failure = { fault: 'cut-stream', message: 'the reply ended before it was complete', isBilled: true };

const CODE_FENCE = /^```(?:json)?\n(.*)\n```$/s;

/** A reply as it arrives. Streamed or whole, every API's reply is written to one of these. */
export class Draft {
  usage: Usage | undefined;
  /** Set while `usage` is a count from the start of a stream, which leaves out most of the output. */
  usageIsPartial = false;
  readonly extras: Extras = {};
  /** The request's fields for this API. */
  readonly askedFields: Json | undefined;
  /** Whether the client speaks this API, and so can be given what only this API has. */
  readonly relays: boolean;
  /** Whether the client also asked for something that only the vendor's own chunks may hold. */
  readonly relaysChunks: boolean;
  responseId: string | undefined;
  logprobs: number[] | undefined;
  /** The turn in wire shape, where it holds something that only its source can read back. */
  nativeBlocks: unknown[] | undefined;
  /** Reasoning that was seen, which counts towards an estimate of usage. */
  reasoning = '';
  /** Whether any of the reply has arrived. */
  hasBegun = false;
  /** Whether the model has begun to think or write, which means that the call is billed. */
  hasOutput = false;
  onProgress: (() => void) | undefined;

  readonly #deltas: Deltas;
  readonly #request: ModelRequest;
  readonly #stopFilter: StopFilter | undefined;
  readonly #unfences: boolean;
  readonly #calls: DraftCall[] = [];
  readonly #callIds = new Set<string>();
  #text = '';
  #separator = '';
  #isRefusal = false;
  #finish: { reason: FinishReason | 'failed'; raw: string | undefined } | undefined;

  constructor({ request, api, sentFields, without }: Form, onDelta: CallOptions['onDelta']) {
    this.askedFields = sentFields;
    this.relays = request.source?.api === api;
    this.relaysChunks = this.relays && request.source?.requires !== undefined;
    this.#deltas = new Deltas(onDelta, request.source !== undefined);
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

  detach(): void {
    this.#deltas.onDelta = undefined;
  }

  relay(kind: Exclude<VendorDelta['kind'], 'usage'>, fields: Json | undefined): void {
    if (this.relays && fields) this.#deltas.add({ type: 'vendor', kind, fields }, this.usage);
  }

  /** Keeps the text that follows apart from the text so far, as a new paragraph. */
  breakText(): void {
    if (this.#text !== '') this.#separator = '\n\n';
  }

  addReasoning(text: string | null | undefined): void {
    if (!text) return;
    this.reasoning += text;
    this.hasOutput = true;
  }

  addText(text: string | null | undefined): void {
    if (text) this.#write(this.#stopFilter ? this.#stopFilter.push(text) : text);
  }

  addRefusal(text: string | null | undefined): void {
    if (!text) return;
    this.#isRefusal = true;
    this.addText(text);
  }

  /** The caller's name for a tool that the model knows by this one. */
  toolName(given: string): string {
    return this.#request.tools?.find((tool) => portableToolName(tool.function.name) === given)?.function.name ?? given;
  }

  /** Opens a tool call, under the caller's name for the tool and an id that is unique in the reply. */
  addCall(givenId: string | null | undefined, givenName: string, fields?: Json): DraftCall {
    this.hasOutput = true;
    const id = givenId && !this.#callIds.has(givenId) ? givenId : `call_${randomUUID().replaceAll('-', '')}`;
    const call = { index: this.#calls.length, id, name: this.toolName(givenName), arguments: '' };
    // Some APIs cannot be told to make one call at a time.
    if (call.index > 0 && this.#request.parallelToolCalls === false) return call;
    this.#calls.push(call);
    this.#callIds.add(id);
    const delta = { type: 'tool-call', index: call.index, id, name: call.name } as const;
    this.#deltas.add(this.relays && fields ? { ...delta, fields } : delta, this.usage);
    return call;
  }

  addArguments(call: DraftCall, text: string | null | undefined): void {
    if (!text || this.#calls[call.index] !== call) return;
    call.arguments += text;
    this.#deltas.add({ type: 'tool-arguments', index: call.index, text }, this.usage);
  }

  /** A reply that `failed` is one that the vendor says must not be used. */
  finish(reason: FinishReason | 'failed', raw: string | undefined): void {
    if (this.#finish?.reason !== 'failed') this.#finish = { reason, raw };
  }

  /** Whether the reply came to its end, with a count of all its tokens. */
  get isBillKnown(): boolean {
    const { usage } = this;
    if (!this.#finish || !usage || this.usageIsPartial || promptTokens(usage) === 0) return false;
    return (
      completionTokens(usage) > 0 ||
      (!this.hasOutput && this.#finish.reason !== 'length' && this.#finish.reason !== 'failed')
    );
  }

  close(): Outcome<Reply> {
    if (!this.#finish) return { failure: UNFINISHED };
    if (this.#finish.reason === 'failed') {
      const message = `the model failed to finish its reply (${this.#finish.raw})`;
      return { failure: { fault: 'server', message, isBilled: true } };
    }
    this.#write(this.#stopFilter?.flush());
    const finishReason = this.#finishReason(this.#finish.reason);
    // A tool without parameters may stream no arguments, and clients expect JSON.
    for (const call of this.#calls) if (call.arguments === '') this.addArguments(call, '{}');
    const usage = this.estimateUsage();
    const deltas = this.#deltas.close(usage);
    const unfenced = this.#unfences && CODE_FENCE.exec(this.#text.trim())?.[1];
    const result = {
      text: unfenced || this.#text,
      toolCalls: this.#calls.map(({ id, name, arguments: text }) => ({ id, name, arguments: parseArguments(text) })),
      finishReason,
      rawFinishReason: this.#finish.raw,
      usage,
      ...(!this.isBillKnown && { usageIsEstimated: true }),
      ...(deltas && !unfenced && { deltas }),
      logprobs: this.logprobs?.length ? this.logprobs : undefined,
      responseId: this.responseId,
    };
    return { result };
  }

  /** What was reported, with estimates for the rest. */
  estimateUsage(): Usage {
    const usage = usageOf(this.usage);
    if (this.isBillKnown) return usage;
    if (promptTokens(usage) === 0) usage.input = estimatePromptTokens(this.#request);
    const written = this.reasoning + this.#text + this.#calls.map((call) => call.name + call.arguments).join('');
    const output = this.hasBegun ? estimateTextTokens(written) : ASSUMED_OUTPUT_TOKENS;
    const limit = this.#request.maxOutputTokens ?? Infinity;
    usage.output += Math.max(0, Math.min(output, limit) - completionTokens(usage));
    return usage;
  }

  #write(text: string | undefined): void {
    if (!text) return;
    const separated = this.#separator + text;
    this.#separator = '';
    this.#text += separated;
    this.hasOutput = true;
    // A client of the same API is given the blocks apart.
    this.#deltas.add({ type: 'text', text: this.relays ? text : separated }, this.usage);
  }

  #finishReason(given: FinishReason): FinishReason {
    if (this.#isRefusal) return 'refusal';
    const hasCalls = this.#calls.length > 0;
    const endedAtStop = given === 'length' && !hasCalls && this.#stopFilter?.hasStopped;
    if (given !== 'stop' && given !== 'tool-calls' && !endedAtStop) return given;
    return hasCalls ? 'tool-calls' : 'stop';
  }
}
