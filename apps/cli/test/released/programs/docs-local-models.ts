import { local } from '@daa/providers/local';

const model = local('.cache/models/SmolLM2-135M-Instruct');
const answer = await model.generate({ messages: [{ role: 'user', content: 'What is the capital of France?' }] });
console.log(answer.text, answer.usage.input, answer.usage.output);
