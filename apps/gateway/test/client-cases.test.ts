// The shapes of requests that Claude Code 2.1.358, Codex 0.177.4, LangChain and google-genai sent.
import { anthropic } from '@daa/providers/anthropic';
import { google } from '@daa/providers/google';
import { openai } from '@daa/providers/openai';
import { expect, test } from 'vitest';
import { serve, vendor } from './harness.ts';
import { casesIn } from './wire.ts';

const cases = casesIn('clients.jsonl');
const PREMIUMS = {
  anthropic: (at) => anthropic('claude-opus-5-6', at),
  'openai-responses': (at) => openai('gpt-6-sol', at),
  google: (at) => google('gemini-3.8-flash', at),
};
/** For each case: the client's own API, what must reach its models, and whether other models are kept out. */
const EXPECTED = {
  'claude-code-defer_loading': ['anthropic', /"defer_loading":true/],
  'claude-code-message-output_config': ['anthropic', /"role":"system".*"output_config":\{"effort":"medium"\}\}\]/],
  'claude-code-pdf-document': ['anthropic', /"type":"document","source":\{"type":"base64"/, 'masks'],
  'codex-additional_tools': ['openai-responses', /"name":"x__x".*"context":"x"/],
  'codex-client_metadata': ['openai-responses', /"client_metadata":\{\}/],
  'codex-web_search': ['openai-responses', /\{"type":"web_search","external_web_access":false\}/, 'masks'],
  'google-genai': ['google', /"contents":\[\{"role":"user","parts":\[\{"text":"x"\}\]/],
  'langchain-embeddings': [
    'openai-responses',
    /"model":"text-embedding-ada-002","input":\["x"\],"encoding_format":"x"/,
  ],
};

async function send(premium, { path, body }) {
  const server = await vendor(({ model }) => `The answer of ${model}`);
  const at = { baseUrl: server.url, apiKey: 'vendor-key' };
  const economy = [anthropic('claude-haiku-5-5', at), openai('gpt-6-luna', at)];
  const { post } = await serve({ premium: PREMIUMS[premium](at), economy, gateway: { aliases: { '*': 'daa' } } });
  const response = await post(path, body);
  const text = await response.text();
  expect(response.status, text).toBe(200);
  expect(text).not.toMatch(/"type":"error"/);
  return { calls: server.calls, response };
}

test.each(cases)('%s reaches the models of its own API unchanged', async (name, given) => {
  const [api, fields, masks] = EXPECTED[name];
  const { calls } = await send(api, given);
  const own = calls.filter((call) => call.api === api || call.api === 'embeddings');
  expect(own.map(({ body, status }) => [JSON.stringify(body), status])).toEqual(
    Array(own.length || 1).fill([expect.stringMatching(fields), 200]),
  );
  if (masks) expect(calls).toEqual(own);
});

test.each(cases.filter(([name]) => name.startsWith('c')))(
  '%s is served by a premium model of another API',
  async (name, given) => {
    const { calls, response } = await send('google', given);
    expect(response.headers.get('x-daa-model')).toBe('gemini-3.8-flash');
    if (name.includes('pdf')) for (const { body } of calls) expect(JSON.stringify(body)).toContain('application/pdf');
  },
);
