// Prints the CPU time that each provider spends on a call, beside the bare SDK's.
// Run: node --conditions=@daa/source tools/provider-overhead.ts
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { anthropic } from '@daa/providers/anthropic';
import { google } from '@daa/providers/google';
import { openai, openaiCompatible } from '@daa/providers/openai';
import { startVendorServer } from '@daa/test-support/vendors';
import OpenAI from 'openai';

const CONCURRENCY = 16;
const HISTORIES = [
  { label: '50 tokens', turns: 1, words: 40, rounds: 120 },
  { label: '100,000 tokens', turns: 201, words: 400, rounds: 4 },
];

type Messages = { role: 'user' | 'assistant'; content: string }[];

async function microsecondsPerCall(call: () => Promise<unknown>, rounds: number): Promise<number> {
  const repeat = async (): Promise<void> => {
    for (let round = 0; round < rounds; round++) await call();
  };
  const run = (): Promise<unknown> => Promise.all(Array.from({ length: CONCURRENCY }, repeat));
  await run();
  const before = process.cpuUsage();
  await run();
  const { user, system } = process.cpuUsage(before);
  return Math.round((user + system) / (rounds * CONCURRENCY));
}

async function measure(baseUrl: string): Promise<void> {
  const settings = { baseUrl, apiKey: 'unused' };
  const sdk = new OpenAI({ baseURL: baseUrl, apiKey: settings.apiKey });
  const models = {
    openaiCompatible: openaiCompatible('local', settings),
    openai: openai('gpt-6-luna', settings),
    'openai, Responses': openai('gpt-6-luna', { ...settings, api: 'responses' }),
    anthropic: anthropic('claude-haiku-5-5', settings),
    google: google('gemini-3.8-flash', settings),
  };
  const callers: [string, (messages: Messages) => Promise<unknown>][] = [
    ['bare openai SDK', (messages) => sdk.chat.completions.create({ model: 'local', messages })],
  ];
  for (const [name, model] of Object.entries(models)) callers.push([name, (messages) => model.generate({ messages })]);

  const table: Record<string, Record<string, number>> = {};
  for (const { label, turns, words, rounds } of HISTORIES) {
    const content = 'word '.repeat(words);
    const messages: Messages = Array.from({ length: turns }, (_, turn) => ({
      role: turn % 2 ? 'assistant' : 'user',
      content,
    }));
    for (const [name, call] of callers)
      (table[name] ??= {})[label] = await microsecondsPerCall(() => call(messages), rounds);
  }
  console.log('Microseconds of CPU time a call, unstreamed, against a loopback server in another process');
  console.table(table);
}

if (process.send) {
  const server = await startVendorServer(() => {
    server.calls.length = 0;
    return 'The answer is four.';
  });
  process.send(server.url);
  process.on('disconnect', () => void server.close());
} else {
  const child = fork(import.meta.filename);
  const [url] = await once(child, 'message');
  await measure(url).finally(() => child.disconnect());
}
