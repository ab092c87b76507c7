import { messageOf } from '@daa/spec';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  failureOf,
  providers,
  question,
  result,
  resultsOf,
  sent,
  serve,
  statuses,
  tools,
  turnWithIds,
  user,
  weatherCall,
} from './providers.ts';

const names = Object.keys(providers);
const thinkAndCall = {
  thinking: 'The tool will know.',
  text: 'Let me look.',
  toolCalls: [weatherCall(), weatherCall('Porto')],
};

/** Lets each model in turn take a step, with the history stored as JSON in between. */
async function converse(models, options = {}) {
  let messages = [{ role: 'system', content: 'Be brief.' }, ...question.messages];
  for (const model of models) {
    const answer = await model.generate({ messages, tools }, options);
    messages = JSON.parse(JSON.stringify([...messages, messageOf(answer), ...resultsOf(answer)]));
  }
  return messages;
}

const secretsOf = (message) =>
  JSON.stringify(message.native).match(/(?<=(ignature|encrypted_content|ncryptedContent|reasoning_content)":")[^"]+/g);

describe.each(names)('a history begun by %s', (first) => {
  test.each(names)('goes on with %s and comes back, with nothing rejected', async (second) => {
    const [home, away] = [await serve(thinkAndCall), await serve(thinkAndCall)];
    const [origin, other] = [
      providers[first](home.url),
      providers[second](away.url, {}, second === 'aiSdk' ? 'claude-opus-5' : undefined),
    ];
    const streamed = names.indexOf(second) % 2 === 1;
    const messages = await converse([origin, other, origin, other], streamed ? { onDelta() {} } : {});

    expect([...statuses(home), ...statuses(away)]).toEqual([200, 200, 200, 200]);
    expect(sent(away).match(/Result \d/g)).toEqual([
      'Result 0',
      'Result 1',
      'Result 0',
      'Result 1',
      'Result 0',
      'Result 1',
    ]);
    const [secret] = secretsOf(messages[2]);
    expect(sent(home)).toContain(secret);
    if (!['chat', 'compatible'].includes(first)) expect(sent(away)).not.toContain(secret);
    else if (second !== 'responses') expect(sent(away, 0)).not.toContain(secret);
  });
});

describe.each(Object.entries(providers))('%s', (_name, create) => {
  const id = fc.oneof(
    fc.constantFrom('', 'call_0', 'functions.weather:0'),
    fc.string({ unit: 'grapheme', maxLength: 90 }),
  );
  const text = fc.constantFrom('', ' ', 'Some words.');
  const message = fc.oneof(
    text.map(user),
    text.map((content) => ({ role: 'assistant', content, tool_calls: [] })),
    text.map((content) => ({ role: 'system', content })),
    fc.array(id, { minLength: 1, maxLength: 3 }).map((ids) => turnWithIds(...ids)),
    fc.tuple(id, text).map(([callId, content]) => result(callId, content)),
  );

  test('accepts any history: odd and repeated ids, blank turns, calls and results unpaired', async () => {
    const server = await serve('Sunny.');
    const model = create(server.url);
    const isAccepted = async (messages) => (await model.generate({ messages, tools })).text === 'Sunny.';
    await fc.assert(fc.asyncProperty(fc.array(message, { minLength: 1, maxLength: 8 }), isAccepted), {
      seed: 1,
      numRuns: 40,
    });
    expect(new Set(statuses(server))).toEqual(new Set([200]));
  });

  test('pairs results that come out of order with their calls', async () => {
    const server = await serve('Sunny.');
    const messages = [
      ...question.messages,
      turnWithIds('one', 'two'),
      result('two', 'Second'),
      user('Hurry.'),
      result('one', 'First'),
    ];
    await create(server.url).generate({ messages, tools });
    expect(sent(server).match(/First|Second|Hurry/g)).toEqual(['First', 'Second', 'Hurry']);
  });

  test('sends an edited turn as edited', async () => {
    const server = await serve({ ...thinkAndCall, text: 'The password is swordfish.' });
    const model = create(server.url);
    const messages = await converse([model]);
    messages[2].content = 'The password is hidden.';
    await model.generate({ messages, tools });
    expect(sent(server)).toContain('hidden');
    expect(sent(server)).not.toContain('swordfish');
  });
});

describe('thinking blocks', () => {
  test("go back to Claude byte for byte, and never to it from another vendor's Messages server", async () => {
    const [claude, other] = [
      await serve(thinkAndCall),
      await serve({ ...thinkAndCall, thinking: 'Foreign thoughts.' }),
    ];
    const model = providers.anthropic(claude.url);
    const messages = await converse([model, providers.anthropic(other.url, {}, 'MiniMax-M2'), model]);
    expect(JSON.stringify(claude.calls[1].body.messages[1].content)).toBe(JSON.stringify(messages[2].native.blocks));
    expect(sent(claude)).not.toContain('Foreign thoughts.');
    expect(statuses(claude)).toEqual([200, 200]);
  });

  test('that a client supplied go to a model of the same API, and are dropped if it rejects them', async () => {
    const server = await serve(thinkAndCall);
    const messages = await converse([providers.anthropic(server.url)]);
    const [thinking] = messages[2].native.blocks;
    messages[2].native = { api: 'anthropic', blocks: [thinking] };

    await providers.anthropic(server.url).generate({ messages, tools });
    expect(server.calls[1].body.messages[1].content.map(({ type }) => type)).toEqual([
      'thinking',
      'text',
      'tool_use',
      'tool_use',
    ]);
    await providers.anthropic(server.url, {}, 'claude-opus-5-5').generate({ messages, tools });
    expect(statuses(server)).toEqual([200, 200, 400, 200]);
    expect(sent(server)).not.toContain(thinking.signature);
  });

  test('go back without the blank text that came with them', async () => {
    const server = await serve({ ...thinkAndCall, text: '\nLet me look.' });
    const model = providers.anthropic(server.url);
    const messages = await converse([model]);
    messages[2].native.blocks.splice(1, 1, { type: 'text', text: '\n' }, { type: 'text', text: 'Let me look.' });
    await model.generate({ messages, tools });
    expect(statuses(server)).toEqual([200, 200]);
  });

  test('are dropped when the history before them was edited', async () => {
    const server = await serve(thinkAndCall);
    const model = providers.anthropic(server.url);
    const messages = await converse([model]);
    await model.generate({ messages: messages.with(0, { role: 'system', content: 'Be kind.' }), tools });
    await model.generate({ messages, tools });
    expect(statuses(server)).toEqual([200, 400, 200, 200]);
    expect(sent(server)).toContain('signature');
  });
});

test("a Gemini signature goes back to its own endpoint, and another gets Google's placeholder", async () => {
  const [studio, vertex] = [await serve(thinkAndCall), await serve(thinkAndCall)];
  const model = providers.genai(studio.url);
  const messages = await converse([model, providers.genai(vertex.url), model]);
  const signatures = (server) =>
    server.calls.at(-1).body.contents.flatMap(({ parts }) => parts.flatMap((part) => part.thoughtSignature ?? []));
  expect(signatures(studio)).toEqual([secretsOf(messages[2])[0], 'skip_thought_signature_validator']);
  expect(signatures(vertex)).toEqual(['skip_thought_signature_validator']);
});

test("Gemini's own call ids come back on the results", async () => {
  const server = await serve({ toolCalls: [{ id: 'a1b2', ...weatherCall() }] });
  const model = providers.genai(server.url);
  await converse([model, model]);
  expect(server.calls[1].body.contents[2].parts[0].functionResponse).toMatchObject({ id: 'a1b2', name: 'weather' });
});

describe('a model that needs its reasoning_content back', () => {
  test('gets it although the client stripped it', async () => {
    const server = await serve(thinkAndCall);
    const model = providers.compatible(server.url, {}, 'deepseek-reasoner');
    const messages = (await converse([model])).map(({ native, ...message }) => message);
    await model.generate({ messages, tools });
    expect(server.calls[1].body.messages[2].reasoning_content).toBe('The tool will know.');
  });

  test("is given blank reasoning for another model's calls", async () => {
    const server = await serve(thinkAndCall);
    const request = { messages: [...question.messages, turnWithIds('one'), result('one')], tools };
    await providers.compatible(server.url, {}, 'deepseek-reasoner').generate(request);
    expect(server.calls.map(({ body }) => body.messages[1].reasoning_content)).toEqual([undefined, ' ']);
  });

  test("declines another model's calls if it rejects that too", async () => {
    const error = 'The `reasoning_content` in the thinking mode must be passed back.';
    const strict = ({ body }) => (body.messages[1]?.reasoning_content === ' ' ? { status: 400, error } : thinkAndCall);
    const model = providers.compatible((await serve(strict)).url, {}, 'deepseek-reasoner');
    const request = { messages: [...question.messages, turnWithIds('one'), result('one')], tools };
    expect((await failureOf(model.generate(request))).fault).toBe('bad-request');
    expect(model.declines(request, 0)).toMatch(/reasoning/);
    expect(model.declines({ messages: [...request.messages, user('And Porto?')] }, 0)).toBeUndefined();
    expect(model.declines({ messages: await converse([model]) }, 0)).toBeUndefined();
  });

  test("is never given the reasoning behind someone else's call_0", async () => {
    const server = await serve({ thinking: 'Private.', toolCalls: [{ id: 'call_0', ...weatherCall() }] });
    const model = providers.compatible(server.url);
    await converse([model]);
    await model.generate({ messages: [user('Hello'), turnWithIds('call_0'), result('call_0')], tools });
    expect(sent(server)).not.toContain('Private.');
  });
});

test('on a change of tier, encrypted reasoning is stripped and its summary kept', async () => {
  const server = await serve(thinkAndCall);
  await converse([providers.responses(server.url), providers.responses(server.url, {}, 'gpt-6.1-sol')]);
  expect(server.calls[1].body).toMatchObject({ store: false });
  expect(server.calls[1].body.input.filter(({ type }) => type === 'reasoning')).toEqual([
    { type: 'reasoning', summary: [{ type: 'summary_text', text: 'The tool will know.' }] },
  ]);
});

test('a request that continues a stored response goes only to the Responses API', async () => {
  const { url } = await serve('');
  const request = { ...question, vendorFields: { 'openai-responses': { previous_response_id: 'resp_1' } } };
  expect(names.filter((name) => !providers[name](url).declines(request, 0))).toEqual(['responses']);
});

test.each([
  ['gpt-4.1-mini', 'x'.repeat(43), /^.{1,40}$/],
  ['mistral-large', 'call_xyz', /^[a-zA-Z0-9]{9}$/],
])(
  '%s gets an id that it accepts, the same on the call and its result, and at every step',
  async (modelId, id, form) => {
    const server = await serve('Sunny.');
    const messages = [...question.messages, turnWithIds(id), result(id)];
    await providers.compatible(server.url, {}, modelId).generate({ messages, tools });
    await providers
      .compatible(server.url, {}, modelId)
      .generate({ messages: [...messages, turnWithIds(id), result(id)], tools });
    const [first, second] = server.calls.map(({ body }) => body.messages);
    expect(first[1].tool_calls[0].id).toMatch(form);
    expect(first[2].tool_call_id).toBe(first[1].tool_calls[0].id);
    expect(second.slice(0, 3)).toEqual(first);
  },
);
