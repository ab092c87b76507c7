import { createArbitrator, scriptedModel } from '@daa/core';

const premium = scriptedModel('big', '42', { price: { input: 4, output: 20 } });
const economy = [scriptedModel('small', '42'), scriptedModel('other', 'The answer is 42.')];
const arbitrator = createArbitrator({ premium, economy });

const result = await arbitrator.step('What is 6 × 7?');
console.log(result.text, result.chosen, result.costUsd);

const run = arbitrator.run({
  messages: [{ role: 'system', content: 'Be brief.' }],
  tools: [{ type: 'function', function: { name: 'now', description: 'Tells the time' } }],
});

let step = await run.step('What time is it?');
while (step.toolCalls.length > 0) {
  step = await run.step(step.toolCalls.map(({ id }) => ({ role: 'tool', tool_call_id: id, content: Date() })));
}
console.log(step.text, run.costUsd);

await arbitrator.step('What is 6 × 7?', {
  onChosen: (model) => console.log(`${model} answers:`),
  onDelta: (delta) => delta.type === 'text' && console.log(delta.text),
});

import { decisionLog } from '@daa/core';

await createArbitrator({ premium, economy, onDecision: decisionLog('decisions.jsonl') }).step('What is 6 × 7?');

import { asLanguageModel } from '@daa/core/ai-sdk';
import { generateText } from 'ai';

const reply = await generateText({ model: asLanguageModel(arbitrator), prompt: 'What is 6 × 7?' });
console.log(reply.text, reply.finalStep.providerMetadata?.daa);
