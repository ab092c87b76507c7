// Each case is a request, and a vendor that behaves as the report in its `source` says.
import { expect, test } from 'vitest';
import { eventsOf } from './harness.ts';
import { casesIn, wired } from './wire.ts';

const answers = (check) => async (outcome) => {
  expect(outcome.response.status, outcome.text).toBe(200);
  expect(outcome.text).toContain('"42"');
  await check?.(outcome);
};
const fails = (status, words, check) => (outcome) => {
  expect([outcome.response.status, outcome.text]).toEqual([status, expect.stringContaining(words)]);
  check?.(outcome);
};
/** The refusal is mended, and the same request does not meet it again. */
const adapts = (check) =>
  answers(async (outcome) => {
    const { sent, again } = outcome;
    check?.(outcome);
    const refused = () => sent.filter(({ status }) => status !== 200).length;
    const before = refused();
    expect([before > 0, (await again()).status, refused()]).toEqual([true, 200, before]);
  });
const noRetry = ({ response: { headers } }) =>
  expect([headers.get('retry-after'), headers.get('x-should-retry')]).toEqual([null, 'false']);

const CHECKS = {
  'adaptive-thinking-haiku': adapts(({ last }) => expect(last.thinking).toBeUndefined()),
  'additional-tools': answers(({ last }) => expect(last.tools).toMatchObject([{ name: 'remove' }])),
  'astra-none-tools': adapts(({ last }) => expect(last.reasoning).toEqual({ effort: 'low' })),
  'changing-system-prefix': answers(({ sent }) =>
    expect(sent.map(({ body }) => body.messages[0].content)).toEqual(Array(2).fill('You are a coding agent.')),
  ),
  'chat-template-kwargs': answers(({ last }) => expect(last.chat_template_kwargs).toEqual({ enable_thinking: false })),
  'deepseek-empty-reasoning': answers(({ last }) => expect(last.messages[1].reasoning_content).toBe('')),
  'finish-reason-error': fails(502, 'failed to finish'),
  'gemini-effort-none': answers(({ last }) =>
    expect(last.generationConfig.thinkingConfig).toEqual({ thinkingLevel: 'MINIMAL' }),
  ),
  'gemini-malformed-call': fails(502, 'MALFORMED_FUNCTION_CALL'),
  'groq-413-rate': fails(429, 'rate_limit_error'),
  'groq-output-limit': adapts(({ last }) => expect(last.max_tokens).toBe(16_384)),
  'message-cache-control': answers(({ last }) => expect(last.system[0].cache_control).toEqual({ type: 'ephemeral' })),
  'message-start-usage': answers(async ({ text }) => {
    const [start] = await eventsOf(new Response(text));
    expect(start.message.usage).toMatchObject({ input_tokens: 900, cache_read_input_tokens: 5000 });
  }),
  'mistral-user-after-tool': adapts(({ last }) => expect(last.messages.at(-1).content).toBe('Now sum up.')),
  'no-credit-anthropic': fails(402, 'insufficient_quota', noRetry),
  'no-credit-openai': fails(402, 'insufficient_quota', noRetry),
  'openrouter-cache-control': answers(({ last }) =>
    expect(last.messages[0].content[0].cache_control).toEqual({ type: 'ephemeral' }),
  ),
  'openrouter-reasoning-details': answers(({ last }) =>
    expect(last.messages[1].reasoning_details).toEqual([{ type: 'reasoning.encrypted', data: 'SIG1' }]),
  ),
  'other-arbitrated': fails(502, 'schema_enforcement_failed', ({ text }) => expect(text).not.toContain('paht')),
  'overflow-in-stream': fails(400, 'prompt is too long', ({ response }) =>
    expect(Number(response.headers.get('x-daa-cost-usd'))).toBe(0),
  ),
  'overloaded-after-start': fails(503, 'overloaded_error', ({ response }) =>
    expect(response.headers.get('x-should-retry')).toBeNull(),
  ),
  phases: answers(({ text }) =>
    expect(JSON.parse(text).output).toMatchObject([
      { phase: 'commentary', content: [{ text: 'Checking row 1' }] },
      { phase: 'final_answer', content: [{ text: '42' }] },
    ]),
  ),
  'retry-after': fails(429, 'rate_limit', ({ response }) => expect(response.headers.get('retry-after')).toBe('90')),
  'root-union-schema': adapts(({ last }) =>
    expect(Object.keys(last.tools[0].input_schema.properties)).toEqual(['path', 'id']),
  ),
  'schema-enforcement-failed': fails(502, 'schema_enforcement_failed'),
  'second-system-message': answers(({ sent }) =>
    expect(sent[0].body.messages).toMatchObject([{ content: 'Be brief.\nUse digits.' }, { role: 'user' }]),
  ),
  'thinking-disabled-escalation': adapts(),
  'trailing-assistant': adapts(({ last }) => expect(last.messages.at(-1).role).toBe('user')),
};

test.each(casesIn('wire.jsonl'))('%s', async (name, { config, upstream, path, before = [], request }) => {
  const { post, sent } = await wired({ config, upstream });
  for (const earlier of before) expect((await post(path, earlier)).status).toBe(200);
  const response = await post(path, request);
  const text = await response.text();
  await CHECKS[name]({ response, text, sent, last: sent.at(-1).body, again: () => post(path, request) });
});
