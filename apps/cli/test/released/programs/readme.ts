import { createArbitrator } from '@daa/core';
import { anthropic } from '@daa/providers/anthropic';
import { openai } from '@daa/providers/openai';

const daa = createArbitrator({
  premium: anthropic('claude-opus-5-5'),
  economy: [openai('gpt-6-luna'), anthropic('claude-haiku-5-5')],
});
const { text, chosen, costUsd } = await daa.step('What is 17 × 23?');
