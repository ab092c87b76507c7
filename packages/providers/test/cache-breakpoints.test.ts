import { describe, expect, test } from 'vitest';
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
