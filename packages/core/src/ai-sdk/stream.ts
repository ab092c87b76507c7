import type { LanguageModelV4CallOptions, LanguageModelV4StreamPart } from '@ai-sdk/provider';
import type { Arbitrator, Delta } from '@daa/spec';
import { requestFrom, warningsFor } from './request.ts';
import { finishOf, partMetadata, toolCallParts } from './result.ts';

const TEXT_ID = 'text';

/** One step as the SDK's stream. Cancelling the stream aborts every call of the step. */
export function streamStep(
  arbitrator: Arbitrator,
  options: LanguageModelV4CallOptions,
): ReadableStream<LanguageModelV4StreamPart> {
  const request = requestFrom(options);
  const cancelled = new AbortController();
  const signal = options.abortSignal ? AbortSignal.any([options.abortSignal, cancelled.signal]) : cancelled.signal;

  async function produce(send: (part: LanguageModelV4StreamPart) => void): Promise<void> {
    const callIds: string[] = [];
    let hasText = false;
    const onDelta = (delta: Delta): void => {
      if (delta.type === 'text') {
        if (!hasText) send({ type: 'text-start', id: TEXT_ID });
        hasText = true;
        send({ type: 'text-delta', id: TEXT_ID, delta: delta.text });
      } else if (delta.type === 'tool-call') {
        callIds[delta.index] = delta.id;
        send({ type: 'tool-input-start', id: delta.id, toolName: delta.name });
      } else if (delta.type === 'tool-arguments')
        send({ type: 'tool-input-delta', id: callIds[delta.index]!, delta: delta.text });
    };
    const onChosen = (modelId: string): void => send({ type: 'response-metadata', modelId });

    send({ type: 'stream-start', warnings: warningsFor(options) });
    const result = await arbitrator.step(request, { signal, onChosen, onDelta });
    if (hasText) send({ type: 'text-end', id: TEXT_ID, providerMetadata: partMetadata(result) });
    callIds.forEach((id) => send({ type: 'tool-input-end', id }));
    // The SDK runs a tool when it sees this part, so it is sent only once the answer is whole.
    toolCallParts(result).forEach(send);
    send({ type: 'finish', ...finishOf(result) });
  }

  return new ReadableStream({
    start(controller) {
      const send = (part: LanguageModelV4StreamPart): void => {
        if (!cancelled.signal.aborted) controller.enqueue(part);
      };
      void produce(send)
        .catch((error: unknown) => send({ type: 'error', error }))
        .finally(() => cancelled.signal.aborted || controller.close());
    },
    cancel: (reason) => cancelled.abort(reason),
  });
}
