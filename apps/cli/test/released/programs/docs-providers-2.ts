import { lookUpPrice } from '@daa/providers';
import { anthropic } from '@daa/providers/anthropic';

console.log(lookUpPrice('openai', 'gpt-6-luna'));

// A price of your own, in USD per million tokens. A cache rate that is left out is the input rate.
const tiers = [{ aboveTokens: 200_000, input: 6, output: 24 }];
const model = anthropic('claude-opus-5-5', { price: { input: 3, cachedInput: 0.3, output: 16, tiers } });
console.log(model.price);
