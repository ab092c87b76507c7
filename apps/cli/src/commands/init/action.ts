import { existsSync } from 'node:fs';
import { writeAtomically } from '@daa/io';
import { InputError } from '@daa/spec';
import { print } from '../../output.ts';
import type { InitFlags } from './define.ts';

// The first vendor with a key supplies the premium model. Each model here has a price in the catalogue.
const VENDORS = [
  { provider: 'anthropic', variable: 'ANTHROPIC_API_KEY', premium: 'claude-opus-5-5', economy: 'claude-haiku-5-5' },
  { provider: 'openai', variable: 'OPENAI_API_KEY', premium: 'gpt-6.1-sol', economy: 'gpt-6-luna' },
  { provider: 'google', variable: 'GEMINI_API_KEY', premium: 'gemini-3.8-flash', economy: 'gemini-3.5-flash-lite' },
  { provider: 'google', variable: 'GOOGLE_API_KEY', premium: 'gemini-3.8-flash', economy: 'gemini-3.5-flash-lite' },
];

export async function init(flags: InitFlags): Promise<void> {
  if (existsSync(flags.out) && !flags.force)
    throw new InputError(`${flags.out}: already exists. Add --force to replace it.`);
  const vendors = VENDORS.filter(({ variable }) => process.env[variable]);
  const [lead] = vendors;
  if (!lead) {
    throw new InputError(
      `Found no key. Set one of ${VENDORS.map(({ variable }) => variable).join(', ')}. ` +
        'Local and OpenAI-compatible models need none: see docs/configuration.md.',
    );
  }
  const entries = [
    { provider: lead.provider, model: lead.premium },
    ...vendors.map(({ provider, economy }) => ({ provider, model: economy })),
  ];
  const config = { premium: lead.premium, models: Object.fromEntries(entries.map((entry) => [entry.model, entry])) };
  await writeAtomically(flags.out, `${JSON.stringify(config, null, 2)}\n`, { mode: 0o666 });

  const economy = Object.keys(config.models).filter((name) => name !== config.premium);
  print(flags, { file: flags.out, ...config }, () =>
    [
      `Wrote ${flags.out}, with no key in it.`,
      `Premium: ${config.premium}. Economy: ${economy.join(', ')}.`,
      'Make the premium model the one that you use today, then run `daa doctor`.',
    ].join('\n'),
  );
}
