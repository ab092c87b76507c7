import { costOf, usageOf } from '@daa/spec';
import { scriptedModel } from '@daa/spec/testing';

const price = { input: 2, cachedInput: 0.1, output: 10 };
console.log(costOf(price, usageOf({ input: 500, cachedInput: 100_000, output: 200 })));

const model = scriptedModel('echo', 'Paris', { price });
console.log(await model.generate({ messages: [{ role: 'user', content: 'What is the capital of France?' }] }));
