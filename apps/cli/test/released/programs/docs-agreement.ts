import { createDiversity } from '@daa/diversity';

const diversity = createDiversity({ extract: (text) => /^Verdict: (\w+)/m.exec(text)?.[1] });
console.log(diversity.read({ text: 'It sells pills.\nVerdict: spam', toolCalls: [] }).value); // spam
