import { text as readStream } from 'node:stream/consumers';
import { createArbitrator } from '@daa/core';
import { readJson } from '@daa/io';
import { formatUsd } from '@daa/report';
import {
  argumentsText,
  completionTokens,
  InputError,
  promptTokens,
  type DecisionRecord,
  type Message,
} from '@daa/spec';
import { toolSchema } from '@daa/spec/files';
import { loadConfig } from '../../config/load.ts';
import { note, print, table } from '../../output.ts';
import type { RunFlags } from './define.ts';

export async function run(argument: string, flags: RunFlags): Promise<void> {
  const prompt = argument === '-' ? await readStream(process.stdin) : argument;
  if (prompt.trim() === '') throw new InputError('The prompt is empty.');
  const { options } = await loadConfig(flags.config);
  const tools = flags.tools ? await readJson(flags.tools, toolSchema.array()) : undefined;
  const messages: Message[] = [{ role: 'user', content: prompt }];
  if (flags.system) messages.unshift({ role: 'system', content: flags.system });

  const result = await createArbitrator(options).step({ messages, tools, maxOutputTokens: flags.maxTokens });
  const { text, toolCalls, costUsd, called, chosen, record } = result;
  const { finishReason } = result.answer;
  print(flags, { text, toolCalls, costUsd, called, chosen, finishReason, record }, () =>
    [text, ...toolCalls.map((call) => `${call.name}(${argumentsText(call)})`)].filter(Boolean).join('\n'),
  );
  if (flags.json) return;
  if (finishReason === 'length') note('\nThe answer was cut off at the output limit.');
  note(`\n${explain(record)}`);
}

function explain({ calls, decisions, masked, chosen, costUsd, premiumCostUsd, savedUsd }: DecisionRecord): string {
  const rows = calls.map((call) => [
    call.model,
    call.fault ?? call.purpose,
    promptTokens(call.usage),
    completionTokens(call.usage),
    formatUsd(call.costUsd),
  ]);
  return [
    table(['Model', 'Call', 'Tokens in', 'Tokens out', 'Cost'], rows),
    ...decisions.map(
      ({ strategy, models, reason }, index) => `${index + 1}. ${[strategy, ...models].join(' ')} (${reason})`,
    ),
    ...Object.entries(masked).map(([model, reason]) => `Not asked: ${model} (${reason})`),
    `Chose ${chosen}. Cost ${formatUsd(costUsd)}; premium alone about ${formatUsd(premiumCostUsd)}; saved ${formatUsd(savedUsd)}.`,
  ].join('\n');
}
