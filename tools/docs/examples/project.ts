import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { simulatedTasks } from '@daa/test-support/runs';
import { root } from '../../release/workspaces.ts';
import { categoryBy, PRICES, SYSTEM, tickets, type Ticket } from './simulation.ts';

const lines = (rows: object[]): string => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

const messagesOf = ({ text }: Ticket): object[] => [
  { role: 'system', content: SYSTEM },
  { role: 'user', content: text },
];

function answerOf(
  model: keyof typeof PRICES,
  ticket: Ticket,
): { text: string; inputTokens: number } & Record<string, unknown> {
  const text = categoryBy(model, ticket.text)!;
  const inputTokens = Math.ceil((SYSTEM.length + ticket.text.length) / 4) + 20;
  const costUsd = (inputTokens * PRICES[model].input + 3 * PRICES[model].output) / 1e6;
  return { text, correct: text === ticket.category, inputTokens, outputTokens: 3, costUsd };
}

/** Stands in for a coding agent: one request to the base URL that it is given. */
const AGENT = `#!/bin/sh
body='{"model": "daa", "max_tokens": 64, "messages": [{"role": "user", "content": "What is 6 times 7?"}]}'
if [ -n "$ANTHROPIC_BASE_URL" ] && [ "$(basename "$0")" = claude ]; then url="$ANTHROPIC_BASE_URL/v1/messages"; else url="$OPENAI_BASE_URL/chat/completions"; fi
if [ -n "$DAA_MODEL" ]; then echo "$DAA_MODEL" > fix.txt; fi
curl -sS --fail-with-body "$url" -H 'content-type: application/json' -H "authorization: Bearer \${ANTHROPIC_AUTH_TOKEN:-$OPENAI_API_KEY}" -d "$body"
`;

/** The `daa` program. A gateway goes to the background, as a reader would leave it in another terminal. */
const PROGRAM = `#!/bin/bash
daa=("${process.execPath}" "${join(root, 'apps/cli/bin/daa.js')}")
if [ "$1" != serve ] || [[ " $* " = *' --help '* ]]; then exec "\${daa[@]}" "$@"; fi
healthy() { curl -sf -o /dev/null "http://127.0.0.1:$GATEWAY_PORT/health"; }
if [ -f "$HOME/gateway.pid" ]; then kill "$(cat "$HOME/gateway.pid")"; while healthy; do sleep 0.1; done; sleep 0.3; fi
"\${daa[@]}" "$@" --port "$GATEWAY_PORT" >"$HOME/gateway.log" 2>&1 &
echo $! >"$HOME/gateway.pid"
until healthy; do kill -0 $! 2>/dev/null || { cat "$HOME/gateway.log"; exit 1; }; sleep 0.1; done
cat "$HOME/gateway.log"
`;

/** Makes the folder in which a page's examples run, with the files that a reader is taken to have. */
export function createProject(folder: string, vendorUrl: string): void {
  const models = Object.keys(PRICES) as (keyof typeof PRICES)[];
  const entry = (model: keyof typeof PRICES): object => ({
    provider: 'openai-compatible',
    model,
    baseUrl: `${vendorUrl}/v1`,
    price: PRICES[model],
  });
  const logged = tickets(500);
  const files = {
    'package.json': '{ "type": "module", "scripts": { "test": "grep -v tiny fix.txt" } }',
    'runs.jsonl': lines(simulatedTasks(300)),
    'daa.config.json': JSON.stringify({
      premium: 'big',
      models: Object.fromEntries(models.map((model) => [model, entry(model)])),
    }),
    'tasks.csv': [
      'id,system,prompt,expected',
      ...tickets(120).map(({ id, text, category }) => `${id},"${SYSTEM}",${text},${category}`),
    ].join('\n'),
    'recording.jsonl': lines(
      tickets(600).map((ticket) => ({
        id: ticket.id,
        messages: messagesOf(ticket),
        expected: ticket.category,
        tags: [ticket.category],
        answers: Object.fromEntries(models.map((model) => [model, answerOf(model, ticket)])),
      })),
    ),
    'logs/batch-input.jsonl': lines(
      logged.map((ticket) => ({
        custom_id: ticket.id,
        method: 'POST',
        url: '/v1/chat/completions',
        body: { model: 'big', messages: messagesOf(ticket) },
      })),
    ),
    'logs/batch-output.jsonl': lines(
      logged.map((ticket, index) => {
        const { text, inputTokens } = answerOf('big', ticket);
        const choices = [{ message: { role: 'assistant', content: text }, finish_reason: 'stop' }];
        const body = { model: 'big', choices, usage: { prompt_tokens: inputTokens, completion_tokens: 3 } };
        return {
          custom_id: ticket.id,
          response: index === 41 ? { status_code: 500, body: {} } : { status_code: 200, body },
        };
      }),
    ),
    '.bin/daa': PROGRAM,
    '.bin/claude': AGENT,
    '.bin/codex': AGENT,
  };
  rmSync(folder, { recursive: true, force: true });
  for (const [name, content] of Object.entries(files)) save(folder, name, content);
  execFileSync('git', ['init', '--quiet', folder]);
  cpSync(join(root, 'examples'), join(folder, 'examples'), {
    recursive: true,
    filter: (path) => !/examples\/(node_modules|test)/.test(path),
  });
}

export function save(folder: string, name: string, content: string): void {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), `${content.trimEnd()}\n`, { mode: content.startsWith('#!') ? 0o755 : 0o644 });
}
