import { createRequire } from 'node:module';
import { callWorker, locateModel } from '@daa/io/worker';
import {
  costOf,
  countImages,
  nativePartsOf,
  DaaError,
  emitAnswer,
  estimatePromptTokens,
  estimateTextTokens,
  ModelError,
  usageOf,
  type Answer,
  type CallOptions,
  type Capabilities,
  type Model,
  type ModelRequest,
  type Price,
} from '@daa/spec';
import { checkSettings, type ModelSettings } from '../core/settings.ts';
import { folderCapabilities } from './folder.ts';
import { splitToolCalls } from './template.ts';
import type { Generated, Generation, LocalSetup } from './worker.ts';

export interface LocalSettings extends Pick<ModelSettings, 'name' | 'capabilities'> {
  /** Zero by default, since nobody bills the call. Set it to stand for your hardware's cost. */
  price?: Price;
  /** Covers the wait for the model, its download included. By default there is no limit. */
  timeoutMs?: number;
  /** Which ONNX file to run, such as `q4`. By default, the one that the model's config names, or else `fp32`. */
  dtype?: string;
}

const DEFAULT_MAX_OUTPUT_TOKENS = 1024;

function declines({
  messages,
  responseFormat,
  toolChoice,
  temperature = 0,
  topP = 1,
  source,
}: ModelRequest): string | undefined {
  if (source?.requires) return `it does not take "${source.requires[0]}"`;
  if (nativePartsOf(messages).some(({ isOptional }) => !isOptional)) return 'it reads only text';
  if (countImages(messages) > 0) return 'it cannot read images';
  if (responseFormat) return 'it cannot be held to a response format';
  if (toolChoice === 'required' || typeof toolChoice === 'object') return 'it cannot be forced to call a tool';
  if (temperature > 0 && topP < 1) return 'it cannot sample with topP';
  return undefined;
}

/** A chat model that transformers.js runs on this machine, from a Hugging Face model id or a folder. */
export function local(modelIdOrFolder: string, settings: LocalSettings = {}): Model {
  checkSettings(modelIdOrFolder, settings);
  const { name = modelIdOrFolder, price = { input: 0, output: 0 }, timeoutMs, dtype } = settings;
  const setup: LocalSetup = { model: locateModel(modelIdOrFolder), dtype };
  const address = { script: createRequire(import.meta.url).resolve('#local-worker'), setup };
  const capabilities: Capabilities = {
    tools: true,
    maxOutputTokens: DEFAULT_MAX_OUTPUT_TOKENS,
    ...folderCapabilities(setup.model),
    ...settings.capabilities,
    images: false,
    structuredOutput: false,
  };

  async function run(generation: Generation, { signal, onDelta }: CallOptions): Promise<Generated> {
    const timeout = timeoutMs === undefined ? undefined : AbortSignal.timeout(timeoutMs);
    let written = '';
    try {
      return await callWorker<Generated, string>(address, generation, {
        signal: AbortSignal.any([signal ?? [], timeout ?? []].flat()),
        onProgress(text) {
          written += text;
          onDelta?.({ type: 'text', text });
        },
      });
    } catch (cause) {
      if (!(cause instanceof DaaError)) throw cause;
      const usage = written
        ? usageOf({ input: estimatePromptTokens(generation), output: estimateTextTokens(written) })
        : undefined;
      const details = { model: name, usage, cause };
      if (signal?.aborted) throw new ModelError(cause.message, { ...details, fault: 'aborted' });
      if (timeout?.aborted) throw new ModelError(`no answer within ${timeoutMs} ms`, { ...details, fault: 'timeout' });
      throw new ModelError(cause.message, {
        ...details,
        fault: cause.code === 'model-failed' ? 'server' : 'bad-request',
      });
    }
  }

  async function generate(request: ModelRequest, { signal, onDelta, sample = 0 }: CallOptions = {}): Promise<Answer> {
    const reason = declines(request);
    if (reason) throw new ModelError(reason, { model: name, fault: 'bad-request' });
    const startedAt = performance.now();
    const tools = request.tools?.length && request.toolChoice !== 'none' ? request.tools : undefined;
    const generation: Generation = {
      messages: request.messages,
      tools,
      stop: request.stop,
      maxOutputTokens: request.maxOutputTokens ?? capabilities.maxOutputTokens ?? DEFAULT_MAX_OUTPUT_TOKENS,
      // A second greedy answer would repeat the first, and pass for agreement.
      temperature: request.temperature ?? (sample > 0 ? 1 : 0),
    };
    // Text may turn out to be a tool call, so with tools the answer is sent once it is whole.
    const generated = await run(generation, { signal, onDelta: tools ? undefined : onDelta });
    if ('fault' in generated) throw new ModelError(generated.message, { model: name, fault: generated.fault });

    const { text, toolCalls } = tools ? splitToolCalls(generated.text) : { text: generated.text, toolCalls: [] };
    if (tools && onDelta) emitAnswer({ text, toolCalls }, onDelta);
    const usage = usageOf({ input: generated.inputTokens, output: generated.outputTokens });
    const finishReason = generated.cutOff ? 'length' : toolCalls.length > 0 ? 'tool-calls' : 'stop';
    return {
      text,
      toolCalls,
      finishReason,
      usage,
      costUsd: costOf(price, usage),
      latencyMs: performance.now() - startedAt,
    };
  }

  return { name, provider: 'local', modelId: modelIdOrFolder, price, capabilities, declines, generate };
}
