import { Validator } from '@cfworker/json-schema';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { reorder } from '../src/core/order.ts';
import { plainSchema, withoutRootUnion } from '../src/core/schemas.ts';
import {
  failureOf,
  providers,
  question,
  result,
  sent,
  serve,
  statuses,
  tools,
  turnWithIds,
  user,
} from './providers.ts';

const refusing =
  (pattern, error, status = 400) =>
  (call) =>
    pattern.test(JSON.stringify(call.body)) ? { status, error } : 'Sunny.';
const limited = { maxOutputTokens: 50_000 };
const afterCall = {
  tools,
  messages: [...question.messages, turnWithIds('call_0123456789'), result('call_0123456789')],
};
const system = (content) => ({ role: 'system', content });
const chatWith = (fields, requires = undefined) => ({
  vendorFields: { 'openai-chat': fields },
  source: { api: 'openai-chat', requires },
});
const claudeWith = (fields) => ({ vendorFields: { anthropic: fields } });
const toolWith = (parameters) => ({ tools: [{ type: 'function', function: { name: 'weather', parameters } }] });
const marked = (cache_control) => ({ messages: [user([{ type: 'text', text: 'Hi', cache_control }])] });

// The provider, the request, what the server refuses, its words, and what it must be sent instead.
// prettier-ignore
const LASTING = [
  ['compatible', limited, /:50000/, 'Invalid max_tokens value, the valid range of max_tokens is [1, 8192]', /"max_tokens":8192/],
  ['chat', { maxOutputTokens: 30_000 }, /:30000/, 'max_tokens is too large: 30000. This model supports at most 16384 completion tokens.', /tokens":16384/],
  ['anthropic', limited, /:50000/, 'max_tokens: 50000 > 32000, which is the maximum allowed number of output tokens for claude-x-20250514', /:32000/],
  ['genai', limited, /:50000/, 'It has a maxOutputTokens value of 50000 but the supported range is from 1 (inclusive) to 8193 (exclusive).', /:8192/],
  ['chat', limited, /max_completion/, 'Unrecognized request argument supplied: max_completion_tokens', /"max_tokens"/],
  ['responses', { reasoningEffort: 'none' }, /"none"/, "Unsupported value: 'none' is not supported with this model. Supported values are: 'minimal', 'low'. (reasoning.effort)", /"minimal"/],
  ['anthropic', { reasoningEffort: 'xhigh' }, /xhigh/, "This model does not support effort level 'xhigh'.", /"effort":"high"/],
  ['genai', { reasoningEffort: 'none' }, /MINIMAL/, 'Thinking level MINIMAL is not supported for this model.', /"LOW"/],
  ['compatible', { reasoningEffort: 'low' }, /effort/, 'Model grok-4 does not support parameter reasoningEffort.', /^(?!.*effort)/],
  ['compatible', chatWith({ presence_penalty: 1, seed: 7 }), /penalty/, 'Argument not supported on this model: presencePenalty', /"seed":7/],
  ['compatible', chatWith({ store: true, user: 'u' }), /store|"user":/, 'Unknown name "store": Cannot find field. Unknown name "user"', /^(?!.*store)/],
  ['responses', { vendorFields: { 'openai-responses': { client_metadata: {} } } }, /client_meta/, "Unknown parameter: 'client_metadata'.", /^(?!.*client_meta)/],
  ['responses', { reasoningEffort: 'low', vendorFields: { 'openai-responses': { reasoning: { summary: 'auto' } } } }, /summary/, 'Your organization must be verified to generate reasoning summaries. (reasoning.summary)', /"reasoning":\{"effort":"low"\}/],
  ['anthropic', claudeWith({ thinking: { type: 'enabled', budget_tokens: 2000 } }), /enabled/, '"thinking.type.enabled" is not supported for this model.', /"adaptive"/],
  ['anthropic', claudeWith({ context_management: { edits: [{ type: 'clear_thinking_20251015' }] } }), /clear_/, '`clear_thinking_20251015` strategy requires `thinking` to be enabled', /^(?!.*clear_)/],
  ['anthropic', marked({ type: 'ephemeral', scope: 'global' }), /scope/, 'messages.0.content.0.cache_control.ephemeral.scope: Extra inputs are not permitted', /"cache_control":\{"type":"ephemeral"\}/],
  ['compatible', { temperature: 0.2 }, /temperature/, 'invalid temperature: only 1 is allowed for this model', /^(?!.*temperature)/],
  ['compatible', { stop: [...'abcde'] }, /stop/, "Invalid 'stop': array too long. Expected at most 4.", /^(?!.*stop)/],
  ['compatible', { messages: [user('Hi'), system('Be brief.')] }, /system/, 'System message must be at the beginning.', /"user","content":"Be brief."/],
  ['compatible', { messages: [system('Be brief.'), user('Hi')] }, /system/, 'System role not supported', /"user","content":"Be brief."/],
  ['genai', { messages: [system('Be brief.'), user('Hi')] }, /systemInstruction/, 'Developer instruction is not enabled for models/gemma', /Be brief.*Hi/],
  ['compatible', { messages: [user('One'), user('Two')] }, /user.*user/, 'Conversation roles must alternate user/assistant/user/assistant', /One.*Two/],
  ['compatible', { messages: [user('Hi'), { role: 'assistant', content: 'So' }] }, /"So"\}\]/, 'Expected last role User or Tool but got assistant', /Continue/],
  ['compatible', { messages: [user('Hi'), { role: 'assistant', content: '' }, user('Hi')] }, /:""/, "the message at position 1 with role 'assistant' must not be empty", /empty/],
  ['compatible', afterCall, /call_01/, 'Tool call id was call_0123456789 but must be a-z, A-Z, 0-9, with a length of 9.', /"id":"\w{9}"/],
  ['compatible', afterCall, /null/, "messages.1.content: expected a string, got null", /"content":""/],
  ['compatible', afterCall, /^(?!.*skip_thought)/, 'Function call is missing a thought_signature', /extra_content/],
  ['chat', toolWith({ oneOf: [{ properties: { city: {} } }] }), /parameters":\{"oneOf/, "Invalid schema for function 'weather': schema must have type 'object' and not have 'oneOf' at the top level.", /"properties":\{"city"/],
  ['chat', toolWith({ type: 'object', properties: { days: { type: 'array' } } }), /"array"\}/, "Invalid schema for function 'weather': array schema missing items.", /"items":\{\}/],
];

describe('a refusal is mended, and remembered', () => {
  test.each(LASTING.map(([name, request, pattern, words, mended]) => ({ name, request, pattern, words, mended })))(
    '$name: $words',
    async ({ name, request, pattern, words, mended }) => {
      const server = await serve(refusing(pattern, words));
      const model = providers[name](server.url, { maxRetries: 0 });
      await model.generate({ ...question, ...request });
      await model.generate({ ...question, ...request });
      expect(statuses(server)).toEqual([400, 200, 200]);
      expect(sent(server)).toMatch(mended);
    },
  );

  test('of a beta flag, which leaves the others', async () => {
    const error = 'Unexpected value(s) `two` for the `anthropic-beta` header.';
    const server = await serve(({ headers }) =>
      headers['anthropic-beta'].includes('two') ? { status: 400, error } : 'Sunny.',
    );
    const model = providers.anthropic(server.url);
    for (let turn = 0; turn < 2; turn++)
      await model.generate({ ...question, ...claudeWith({ betas: ['one', 'two'] }) });
    expect(server.calls.map(({ headers }) => headers['anthropic-beta'])).toEqual(['one,two', 'one', 'one']);
  });

  test("even when a local server's template gives it as a 500", async () => {
    const server = await serve(refusing(/user.*user/, 'Jinja Exception: roles must alternate', 500));
    await providers.compatible(server.url, { maxRetries: 0 }).generate({ messages: [user('One'), user('Two')] });
    expect(statuses(server)).toEqual([500, 200]);
  });
});

test('output is cut to the room that a long prompt leaves, for that request alone', async () => {
  const words =
    "This model's maximum context length is 65536 tokens. However, you requested 110000 tokens (60000 in the messages, 50000 in the completion).";
  const server = await serve({ status: 400, error: words }, 'Sunny.');
  const model = providers.compatible(server.url);
  for (let turn = 0; turn < 2; turn++) await model.generate({ ...question, ...limited });
  expect(server.calls.map(({ body }) => body.max_tokens)).toEqual([50_000, 5536, 50_000]);
});

test('a wrong guess at a remedy is taken back', async () => {
  const server = await serve(refusing(/"seed"/, 'Unknown parameter: seed. Known are: temperature'));
  await providers.compatible(server.url).generate({ ...question, temperature: 0, ...chatWith({ seed: 1 }) });
  expect(server.calls.at(-1).body).toMatchObject({ temperature: 0 });
});

test('a field that could change the answer is never dropped, and the model then declines it', async () => {
  const server = await serve(refusing(/"n":2/, "'n' is not supported"));
  const model = providers.compatible(server.url);
  const request = { ...question, ...chatWith({ n: 2 }, ['n']) };
  expect((await failureOf(model.generate(request))).fault).toBe('bad-request');
  expect([statuses(server), model.declines(request, 0)]).toEqual([[400], expect.stringContaining('"n"')]);
});

describe('errors keep their meaning', () => {
  // prettier-ignore
  test.each([
    ['compatible', 402, { error: { message: 'Insufficient Balance' } }, 'no-credit'],
    ['compatible', 403, { error: 'Your team has used all available credits' }, 'no-credit'],
    ['anthropic', 400, { error: { message: 'You have reached your specified API usage limits.' } }, 'no-credit'],
    ['genai', 429, { error: { message: 'You exceeded your current quota, please check your plan and billing details.' } }, 'rate-limit'],
    ['compatible', 400, [{ error: { message: 'The input token count exceeds the maximum' } }], 'context-overflow'],
    ['compatible', 500, { error: { message: 'the request exceeds the available context size' } }, 'context-overflow'],
    ['compatible', 400, { error: { message: 'Provider returned error', metadata: { raw: 'prompt is too long' } } }, 'context-overflow'],
    ['compatible', 200, { error: { message: 'Rate limit exceeded', code: 429 } }, 'rate-limit'],
    ['compatible', 403, { error: { message: 'Your input was flagged' } }, 'bad-request'],
  ])('%s with %i %j', async (name, status, raw, fault) => {
    const error = await failureOf(providers[name]((await serve({ status, raw })).url, { maxRetries: 0 }).generate(question));
    expect(error).toMatchObject({ fault, usage: undefined });
  });

  const opening = { choices: [{ delta: { role: 'assistant' } }] };
  const limit = { error: { message: 'Rate limit reached. Please try again in 1m30s.' } };

  test('one that comes before any output is unbilled, and one after it is billed', async () => {
    const ask = async (...raw) =>
      failureOf(providers.compatible((await serve({ raw })).url).generate(question, { onDelta() {} }));
    expect(await ask(opening, limit)).toMatchObject({ fault: 'rate-limit', retryAfterMs: 90_000, usage: undefined });
    const thought = { choices: [{ delta: { reasoning_content: 'Hm' } }] };
    expect(await ask(opening, thought, limit)).toMatchObject({
      fault: 'cut-stream',
      status: 429,
      usage: {},
      usageIsReported: false,
    });
  });

  test('a reply that the vendor disowns is an error with its true bill', async () => {
    const usage = { prompt_tokens: 20, completion_tokens: 5 };
    const raw = {
      choices: [{ message: { content: '' }, finish_reason: 'stop', native_finish_reason: 'MALFORMED_FUNCTION_CALL' }],
      usage,
    };
    const error = await failureOf(providers.compatible((await serve({ raw })).url).generate(question));
    expect(error).toMatchObject({ fault: 'server', usage: { input: 20, output: 5 }, usageIsReported: true });
  });

  test("Claude's count at the start of a stream does not pass for the last", async () => {
    const raw = [
      { type: 'message_start', message: { usage: { input_tokens: 9, output_tokens: 1 } } },
      { type: 'content_block_start', index: 0, content_block: { type: 'text', text: 'Sunny.' } },
      { type: 'message_delta', delta: { stop_reason: 'end_turn' } },
    ];
    const answer = await providers.anthropic((await serve({ raw })).url).generate(question, { onDelta() {} });
    expect(answer).toMatchObject({ text: 'Sunny.', usageIsEstimated: true });
  });
});

test('a simpler schema admits every value that the original does', () => {
  const leaf = fc.constantFrom({ type: 'string', minLength: 1 }, { type: 'number' }, { const: 1 }, { type: 'array' });
  const branch = fc.record({
    type: fc.constant('object'),
    properties: fc.record({ a: leaf, b: leaf }),
    required: fc.subarray(['a', 'b']),
  });
  const value = fc.dictionary(fc.constantFrom('a', 'b'), fc.constantFrom('x', 1, 2, []), { noNullPrototype: true });
  const admits = (schema, given) => new Validator(JSON.parse(JSON.stringify(schema))).validate(given).valid;
  const property = fc.property(
    fc.constantFrom('anyOf', 'oneOf', 'allOf'),
    fc.array(branch, { minLength: 1, maxLength: 3 }),
    value,
    (union, branches, given) => {
      const schema = { [union]: branches };
      expect(withoutRootUnion(schema)[union]).toBeUndefined();
      if (admits(schema, given))
        expect([withoutRootUnion, plainSchema].map((simplify) => admits(simplify(schema), given))).toEqual([
          true,
          true,
        ]);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('messages that are made to alternate keep all their text', () => {
  const roles = fc.array(fc.constantFrom('system', 'user', 'assistant'), { minLength: 1 });
  const property = fc.property(roles, (given) => {
    const ordered = reorder(
      given.map((role, index) => ({ role, content: `<${index}>` })),
      new Set(['repeatedRoles']),
    );
    const turns = ordered.map(({ role }) => role[0]).join('');
    expect(turns).toMatch(/^s*(ua)*u?$/);
    expect(JSON.stringify(ordered).match(/<\d+>/g)).toEqual(given.map((_, index) => `<${index}>`));
  });
  fc.assert(property, { seed: 1 });
});
