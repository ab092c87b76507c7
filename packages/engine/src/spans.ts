import {
  completionTokens,
  promptTokens,
  type Answer,
  type CallRecord,
  type DecisionRecord,
  type Model,
  type ModelRequest,
} from '@daa/spec';
import { context, SpanKind, SpanStatusCode, trace, type Span } from '@opentelemetry/api';

const TRACER_NAME = '@daa/engine';
const PROVIDER_NAMES: Record<string, string> = { google: 'gcp.gemini' };

export type StepSpan = Span;

export interface CallSpan {
  /** Makes the span the parent of whatever the work traces, such as its HTTP requests. */
  within<Result>(work: () => Result): Result;
  end(record: CallRecord, answer: Answer | undefined): void;
}

const UNTRACED: CallSpan = { within: (work) => work(), end() {} };

export function startStepSpan(): StepSpan {
  return trace.getTracer(TRACER_NAME).startSpan('arbitrate');
}

export function endStepSpan(span: StepSpan, record: DecisionRecord): void {
  if (!span.isRecording()) return;
  span.setAttributes({
    'daa.policy': record.policy,
    'daa.chosen': record.chosen,
    'daa.strategies': record.decisions.map((decision) => decision.strategy),
    'daa.reasons': record.decisions.map((decision) => decision.reason),
    'daa.divergence': record.divergence,
    'daa.cost_usd': record.costUsd,
    'daa.saved_usd': record.savedUsd,
  });
  end(span, record.error);
}

/** Starts a span that follows OpenTelemetry's GenAI conventions. It holds no text of the prompt or the answer. */
export function traceCall(step: StepSpan, model: Model, request: ModelRequest, streamed: boolean): CallSpan {
  if (!step.isRecording()) return UNTRACED;
  const attributes = {
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': PROVIDER_NAMES[model.provider] ?? model.provider,
    'gen_ai.request.model': model.modelId,
    'gen_ai.request.max_tokens': request.maxOutputTokens,
    'gen_ai.request.temperature': request.temperature,
    'gen_ai.request.top_p': request.topP,
    'gen_ai.request.stream': streamed,
  };
  const span = trace
    .getTracer(TRACER_NAME)
    .startSpan(`chat ${model.modelId}`, { kind: SpanKind.CLIENT, attributes }, trace.setSpan(context.active(), step));
  return {
    within: (work) => context.with(trace.setSpan(context.active(), span), work),
    end({ usage, purpose, costUsd, error }, answer) {
      span.setAttributes({
        'gen_ai.response.id': answer?.responseId,
        'gen_ai.response.finish_reasons': answer && [answer.rawFinishReason ?? answer.finishReason],
        'gen_ai.usage.input_tokens': promptTokens(usage),
        'gen_ai.usage.output_tokens': completionTokens(usage),
        'gen_ai.usage.cache_read.input_tokens': usage.cachedInput,
        'gen_ai.usage.cache_creation.input_tokens': usage.cacheWrite + usage.longCacheWrite,
        'gen_ai.usage.reasoning.output_tokens': usage.reasoning,
        'daa.purpose': purpose,
        'daa.cost_usd': costUsd,
      });
      end(span, error);
    },
  };
}

// Only the kind of error is kept, since a vendor's message can quote the prompt.
function end(span: Span, error: string | undefined): void {
  if (error) span.setAttribute('error.type', error).setStatus({ code: SpanStatusCode.ERROR });
  span.end();
}
