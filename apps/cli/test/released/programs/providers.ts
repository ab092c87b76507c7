import { costOf, lookUpPrice, replayModels } from '@daa/providers';

const messages = [{ role: 'user' as const, content: 'What is 6 times 7?' }];
const recorded = { text: '42', inputTokens: 14, outputTokens: 2, costUsd: 0.0000024 };
const [small] = replayModels([{ id: 'product', messages, answers: { small: recorded } }]);

const answer = await small!.generate({ messages });
console.log(answer.text, answer.costUsd);
console.log('On Opus:', costOf(lookUpPrice('anthropic', 'claude-opus-5-5')!, answer.usage));
