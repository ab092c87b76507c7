import { closeSync, openSync, writeSync } from 'node:fs';

const STEPS = 10;
const SYSTEM = 'Follow the conventions of the repository that you work in. '.repeat(300);
const RESULT = 'export const value = compute("input", { retries: 3 });\n'.repeat(30);

/** Roughly. */
export const CONVERSATION_BYTES = 270_000;

export const AGENT_LOG_CONFIG = {
  premium: 'big',
  models: {
    big: {
      provider: 'openai-compatible',
      model: 'big',
      baseUrl: 'http://127.0.0.1:1',
      price: { input: 4, output: 20 },
    },
  },
};

/** A simulated LiteLLM log of agents. A conversation's steps are as far apart as they can be, the worst for a sample. */
export function writeAgentLog(path: string, conversations: number): void {
  const file = openSync(path, 'w');
  for (let step = 0; step < STEPS; step++) {
    for (let conversation = 0; conversation < conversations; conversation++) {
      const turn = (index: number): object => ({
        role: 'assistant',
        tool_calls: [
          { id: `call_${index}`, type: 'function', function: { name: 'read', arguments: `{"file":${index}}` } },
        ],
      });
      const history = Array.from({ length: step }, (_, index) => [
        turn(index),
        { role: 'tool', tool_call_id: `call_${index}`, content: `${conversation}/${index}\n${RESULT}` },
      ]);
      const row = {
        id: `${conversation}-${step}`,
        trace_id: String(conversation),
        call_type: 'acompletion',
        model: 'big',
        messages: [
          { role: 'system', content: SYSTEM },
          { role: 'user', content: `Mend fault ${conversation}.` },
          ...history.flat(),
        ],
        response: {
          choices: [{ message: turn(step) }],
          usage: { prompt_tokens: 4500 + 450 * step, completion_tokens: 20 },
        },
      };
      writeSync(file, `${JSON.stringify(row)}\n`);
    }
  }
  closeSync(file);
}
