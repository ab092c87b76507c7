import { expect, test } from 'vitest';
import { createArbitrator, scriptedModel } from '@daa/core';
import { parseArguments } from '@daa/spec';

const caller = (name, id, rate) =>
  scriptedModel(
    name,
    { toolCalls: [{ id: 'c', name: 'open', arguments: parseArguments(`{"id":${id}}`) }] },
    { price: { input: rate, output: rate } },
  );

test.each([{ type: 'integer' }, {}])('ids that round to one number neither agree nor lose a digit (%j)', async (id) => {
  const daa = createArbitrator({
    premium: caller('big', '1234567890123456789', 10),
    economy: [caller('a', '1234567890123456780', 0.1), caller('b', '1234567890123456781', 0.1)],
  });
  const tools = [{ type: 'function', function: { name: 'open', parameters: { type: 'object', properties: { id } } } }];
  const { chosen, message } = await daa.step({ messages: [{ role: 'user', content: 'Open the post.' }], tools });
  expect(chosen).toBe('big');
  expect(message.tool_calls[0].function.arguments).toBe('{"id":1234567890123456789}');
});
