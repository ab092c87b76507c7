// The other tests prove something only if the loopback server rejects what the vendors reject.
import { expect, test } from 'vitest';
import { result, serve, turnWithIds, user } from './providers.ts';

const chat = (model, ...messages) => ['/v1/chat/completions', { model, messages: [user('Hello'), ...messages] }];
const responses = (...input) => ['/v1/responses', { model: 'gpt-6-luna', input }];
const claude = (content, ...later) => [
  '/v1/messages',
  { model: 'claude-haiku-5-5', max_tokens: 9, messages: [user('Hello'), { role: 'assistant', content }, ...later] },
];
const gemini = (part, ...later) => [
  '/v1beta/models/gemini-3.8-flash:generateContent',
  { contents: [{ parts: [{ text: 'Hello' }] }, { role: 'model', parts: [part] }, ...later] },
];
const toolUse = (id) => ({ type: 'tool_use', id, name: 'weather', input: {} });
const functionCall = { name: 'weather', args: {} };

test.each([
  ['too long', chat('gpt-4o', turnWithIds('x'.repeat(41)), result('x'.repeat(41)))],
  ['9 letters or digits', chat('mistral-large', turnWithIds('call_xyz'), result('call_xyz'))],
  ['followed by a tool message', chat('gpt-4o', turnWithIds('one'), user('Hello'))],
  ['preceding', chat('gpt-4o', result('one'))],
  ["'native'", chat('gpt-4o', { role: 'assistant', content: 'Hello', native: {} })],
  ['could not be verified', responses({ type: 'reasoning', id: 'rs_1', encrypted_content: 'foreign' })],
  ['No tool output', responses({ type: 'function_call', call_id: 'one', name: 'weather' })],
  ['signature', claude([{ type: 'thinking', thinking: 'Hm.', signature: 'foreign' }])],
  ['match pattern', claude([toolUse('functions.weather:0')])],
  ['unique', claude([toolUse('one'), toolUse('one')])],
  ['without tool_result', claude([toolUse('one')], user('Hello'))],
  ['non-whitespace', claude(' ')],
  ['missing a thought_signature', gemini({ functionCall })],
  ['Corrupted', gemini({ functionCall, thoughtSignature: 'foreign' })],
  ['must match', gemini({ functionCall, thoughtSignature: 'skip_thought_signature_validator' })],
])('answers 400 with "%s"', async (message, [path, body]) => {
  const server = await serve('Sunny.');
  const response = await fetch(server.url + path, { method: 'POST', body: JSON.stringify(body) });
  expect(response.status).toBe(400);
  expect((await response.json()).error.message).toContain(message);
  expect(server.calls[0].outcome).toBe('rejected');
});
