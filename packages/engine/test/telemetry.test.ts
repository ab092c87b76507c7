import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { usageOf } from '@daa/spec';
import { scratchFolder } from '@daa/test-support';
import { SpanStatusCode, trace } from '@opentelemetry/api';
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { expect, onTestFinished, test } from 'vitest';
import { decisionLog } from '../src/index.ts';
import { failing, pool } from './pool.ts';

test('a step is a span, with a GenAI span for each call and no text', async () => {
  const exporter = new InMemorySpanExporter();
  trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
  onTestFinished(() => trace.disable());
  const usage = usageOf({ input: 10, cachedInput: 20, cacheWrite: 30, output: 4, reasoning: 5 });
  const { costUsd } = await pool({ a: failing('rate-limit'), big: { text: 'private answer', usage } }).engine.step(
    'private task',
  );

  const spans = exporter.getFinishedSpans();
  const [failed, , answered, step] = spans;
  expect(spans.map(({ name }) => name)).toEqual(['chat a', 'chat b', 'chat big', 'arbitrate']);
  expect(answered.parentSpanContext.spanId).toBe(step.spanContext().spanId);
  expect(failed).toMatchObject({ status: { code: SpanStatusCode.ERROR }, attributes: { 'error.type': 'rate-limit' } });
  expect(answered.attributes).toMatchObject({
    'gen_ai.operation.name': 'chat',
    'gen_ai.request.model': 'big',
    'gen_ai.response.finish_reasons': ['stop'],
    'gen_ai.usage.input_tokens': 60,
    'gen_ai.usage.cache_read.input_tokens': 20,
    'gen_ai.usage.cache_creation.input_tokens': 30,
    'gen_ai.usage.output_tokens': 9,
  });
  expect(step.attributes).toMatchObject({ 'daa.chosen': 'big', 'daa.cost_usd': costUsd });
  expect(JSON.stringify(spans.map(({ attributes }) => attributes))).not.toContain('private');
});

test('the decision log is appended to, and holds text only on request', async () => {
  const path = join(scratchFolder(), 'logs', 'decisions.jsonl');
  await pool({ a: 'private', onDecision: decisionLog(path) }).engine.step('private task');
  await pool({ a: '', big: failing(), onDecision: decisionLog(path) })
    .engine.step('private task')
    .catch(() => {});
  expect(readFileSync(path, 'utf8')).not.toContain('private');
  await pool({ onDecision: decisionLog(path), logText: true }).engine.step('open task');

  expect(
    readFileSync(path, 'utf8')
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { version: 1, chosen: 'a' },
    { version: 1, error: 'model-failed' },
    { version: 1, text: { task: 'open task', answer: '42' } },
  ]);
});

test('a log that cannot be written is refused at once', () => {
  expect(() => decisionLog(scratchFolder())).toThrow('is a folder');
});
