import { anthropic } from '@daa/providers/anthropic';
import { startVendorServer } from '@daa/test-support/vendors';
import { generateText, jsonSchema, Output, streamText, tool, ToolLoopAgent } from 'ai';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { asLanguageModel } from '../src/ai-sdk/index.ts';
import { createArbitrator, ModelError, scriptedModel } from '../src/index.ts';

function setUp({ small, other = small, big = 'premium answer', ...options }) {
  const premium = scriptedModel('big', big, { price: { input: 4, output: 20 } });
  const economy = [scriptedModel('small', small), scriptedModel('other', other)];
  return { model: asLanguageModel(createArbitrator({ premium, economy, ...options })), premium, small: economy[0] };
}

const inputSchema = jsonSchema({ type: 'object', properties: { city: { type: 'string' } }, required: ['city'] });
const weatherIn = (city, id = 'call_1') => ({ toolCalls: [{ id, name: 'weather', arguments: { city } }] });
const callThenAnswer =
  (call) =>
  ({ messages }) =>
    messages.at(-1).role === 'tool' ? `${JSON.parse(messages.at(-1).content).degrees} °C` : call;

describe.each(['generate', 'stream'])('a tool-loop agent, through %s,', (method) => {
  async function runAgent(model, execute) {
    const agent = new ToolLoopAgent({
      model,
      instructions: 'Be brief.',
      tools: { weather: tool({ inputSchema, execute }) },
    });
    const result = await agent[method]({ prompt: 'How warm is Oslo?' });
    return { text: await result.text, steps: await result.steps };
  }

  test('runs on the economy models where they agree', async () => {
    const { model, premium } = setUp({ small: callThenAnswer(weatherIn('Oslo')) });
    const { text, steps } = await runAgent(model, () => ({ degrees: 7 }));
    expect(text).toBe('7 °C');
    expect(steps.map(({ finishReason }) => finishReason)).toEqual(['tool-calls', 'stop']);
    expect(steps[0].providerMetadata.daa).toMatchObject({ chosen: 'small', called: ['small', 'other'] });
    expect(steps[0].usage.inputTokens).toBeGreaterThan(0);
    expect(premium.requests).toEqual([]);
  });

  test("runs only the accepted call, and hands its model's thinking back", async () => {
    const native = { api: 'anthropic', blocks: [{ type: 'thinking', thinking: 'Norway', signature: 'c2ln' }] };
    const { model, small } = setUp({
      small: callThenAnswer(weatherIn('Olso')),
      other: callThenAnswer(weatherIn('Bergen')),
      big: { ...weatherIn('Oslo'), native },
    });
    const execute = vi.fn(() => ({ degrees: 7 }));
    await runAgent(model, execute);
    expect(execute.mock.calls.map(([input]) => input)).toEqual([{ city: 'Oslo' }]);
    expect(small.requests[1].messages).toMatchObject([
      { role: 'system', content: 'Be brief.' },
      { role: 'user', content: 'How warm is Oslo?' },
      { role: 'assistant', native, tool_calls: [{ id: 'call_1', function: { arguments: '{"city":"Oslo"}' } }] },
      { role: 'tool', tool_call_id: 'call_1' },
    ]);
  });

  test('escalates when the economy models would repeat a call that threw', async () => {
    const { model } = setUp({ small: weatherIn('Oslo') });
    const { text, steps } = await runAgent(model, () => Promise.reject(new Error('offline')));
    expect([text, steps.length]).toEqual(['premium answer', 2]);
  });
});

test('structured output, images, settings and cache breakpoints reach the pool', async () => {
  const { model, small } = setUp({ small: '{"city":"Oslo"}' });
  const providerOptions = { anthropic: { cacheControl: { type: 'ephemeral' } } };
  const content = [
    { type: 'file', mediaType: 'image/png', data: Uint8Array.of(1, 2, 3) },
    { type: 'text', text: 'Where?' },
  ];
  const { output } = await generateText({
    model,
    output: Output.object({ schema: inputSchema }),
    maxOutputTokens: 50,
    messages: [{ role: 'user', content, providerOptions }],
  });
  expect(output).toEqual({ city: 'Oslo' });
  expect(small.requests[0]).toMatchObject({ maxOutputTokens: 50, responseFormat: { schema: { required: ['city'] } } });
  expect(small.requests[0].messages[0].content).toEqual([
    { type: 'image_url', image_url: { url: 'data:image/png;base64,AQID' } },
    { type: 'text', text: 'Where?', cache_control: { type: 'ephemeral' } },
  ]);
});

const prompt = [{ role: 'user', content: [{ type: 'text', text: 'Hi' }] }];

test('what cannot be passed on is refused or warned of', async () => {
  const { model } = setUp({ small: '42' });
  expect((await model.doGenerate({ prompt, topK: 3 })).warnings).toEqual([{ type: 'unsupported', feature: 'topK' }]);
  const pdf = { type: 'file', mediaType: 'application/pdf', data: { type: 'data', data: 'AAAA' } };
  await expect(model.doGenerate({ prompt: [{ role: 'user', content: [pdf] }] })).rejects.toThrow('does not read files');
});

test('a failed step is an error in the stream', async () => {
  const big = () => Promise.reject(new ModelError('down', { model: 'big', fault: 'server' }));
  const onError = vi.fn();
  await streamText({ model: setUp({ small: '', big }).model, prompt: 'Hi', onError }).consumeStream();
  expect(onError.mock.calls[0][0].error).toMatchObject({ code: 'model-failed' });
});

test('cancelling the stream aborts the step', async () => {
  const [asked, decided] = [Promise.withResolvers(), Promise.withResolvers()];
  const small = (_request, { signal }) =>
    new Promise((_resolve, reject) => ((signal.onabort = reject), asked.resolve()));
  const { stream } = await setUp({ small, onDecision: decided.resolve }).model.doStream({ prompt });
  await asked.promise;
  await stream.cancel();
  expect(await decided.promise).toMatchObject({ error: 'aborted' });
});

test("a PDF reaches a vendor's model in that vendor's shape", async () => {
  const server = await startVendorServer(() => 'A lease.');
  onTestFinished(() => server.close());
  const premium = anthropic('claude-opus-5-5', { baseUrl: server.url, apiKey: 'test' });
  const pdf = { type: 'file', mediaType: 'application/pdf', data: { type: 'data', data: 'AAAA' } };
  await asLanguageModel(createArbitrator({ premium })).doGenerate({ prompt: [{ role: 'user', content: [pdf] }] });
  expect(server.calls[0].body.messages[0].content).toMatchObject([{ type: 'document', source: { data: 'AAAA' } }]);
});
