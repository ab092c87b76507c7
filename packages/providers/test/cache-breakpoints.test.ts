import { promptTokens } from '@daa/spec';
import { startVendorServer } from '@daa/test-support/vendors';
import { describe, expect, onTestFinished, test } from 'vitest';
import { providers, result, sent, serve, tools, turnWithIds, user } from './providers.ts';

describe('cache breakpoints', () => {
  const cache_control = { type: 'ephemeral', ttl: '1h' };
  const turn = turnWithIds('one');
  const request = {
    tools: [{ ...tools[0], cache_control }],
    messages: [
      { role: 'system', content: [{ type: 'text', text: 'Be brief.', cache_control }] },
      user('What is the weather?'),
      { ...turn, tool_calls: [{ ...turn.tool_calls[0], cache_control }] },
      { ...result('one'), cache_control },
    ],
  };

  test.each(Object.keys(providers))('reach %s only if it is Claude', async (name) => {
    const server = await serve('Sunny.');
    await providers[name](server.url).generate(request);
    expect(sent(server).split('"ttl":"1h"').length - 1).toBe(server.calls[0].api === 'anthropic' ? 4 : 0);
  });

  test('keep their prefix when a system message comes later', async () => {
    const server = await serve('Sunny.');
    const model = providers.anthropic(server.url);
    await model.generate(request);
    const later = [
      { role: 'assistant', content: 'Sunny.' },
      { role: 'system', content: 'Now use Celsius.' },
    ];
    await model.generate({ ...request, messages: [...request.messages, ...later] });
    const [first, second] = server.calls.map(({ body }) => body);
    expect(JSON.stringify({ ...second, messages: second.messages.slice(0, 3) })).toBe(JSON.stringify(first));
    expect(sent(server)).toContain('Now use Celsius.');
  });
});

describe('with no marks from the client', () => {
  const system = { role: 'system', content: 'Mind the rules. '.repeat(1000) };
  const runOf = (steps) => ({
    tools,
    messages: [
      system,
      user('What is the weather?'),
      ...Array.from({ length: steps }, (_, step) => [turnWithIds(`id${step}`), result(`id${step}`)]).flat(),
    ],
  });

  async function billing(options = {}) {
    const server = await startVendorServer(() => 'Sunny.', { caching: true, ...options });
    onTestFinished(() => server.close());
    return server;
  }

  test.each([
    ['anthropic', 'claude-opus-5-5'],
    ['aiSdk', 'claude-sonnet-5'],
    ['compatible', 'anthropic/claude-opus-5.5'],
    ['responses', 'gpt-6-luna'],
    ['genai', 'gemini-3.8-flash'],
  ])('%s with %s reads all of its last prompt, though other models took the steps since', async (name, id) => {
    const model = providers[name]((await billing()).url, {}, id);
    let cached = 0;
    for (const steps of [0, 1, 2, 14, 30]) {
      const { usage } = await model.generate(runOf(steps));
      expect(usage.cachedInput).toBe(cached);
      cached = promptTokens(usage);
    }
  });

  test('a lone question shares the system prompt, and is not itself written', async () => {
    const model = providers.anthropic((await billing()).url);
    const ask = async (word) => (await model.generate({ messages: [system, user(word.repeat(2000))] })).usage;
    const [first, second] = [await ask('one '), await ask('two ')];
    expect(second).toMatchObject({ cachedInput: first.cacheWrite, cacheWrite: 0, input: first.input });
    expect(first.cacheWrite).toBeGreaterThan(4000);
  });

  test('writes stop when no prompt is seen twice, and start again when one is', async () => {
    const model = providers.anthropic((await billing()).url);
    const ask = async (id) =>
      (await model.generate({ tools, messages: [{ ...system, content: id + system.content }, user('Hi')] })).usage;
    for (let id = 0; id < 20; id++) await ask(id);
    expect((await ask('new')).cacheWrite).toBe(0);
    expect((await ask('new')).cacheWrite).toBeGreaterThan(0);
  });

  test('nothing is cached with `cacheMarks: false`, and nothing is read after five minutes', async () => {
    let now = 0;
    const { url } = await billing({ clock: () => (now += 301_000) });
    const unmarked = await providers.anthropic(url, { cacheMarks: false }).generate(runOf(1));
    expect(unmarked.usage.input).toBe(promptTokens(unmarked.usage));
    await providers.anthropic(url).generate(runOf(1));
    expect((await providers.anthropic(url).generate(runOf(2))).usage.cachedInput).toBe(0);
  });
});
