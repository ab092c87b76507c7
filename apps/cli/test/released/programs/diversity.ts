import { createDiversity, jensenShannon } from '@daa/diversity';

const diversity = createDiversity();
const read = (text: string) => diversity.read({ text, toolCalls: [] });

const json = read('{"reasoning": "12 months at $100", "answer": "$1,200"}');
const prose = read('It is 12 times 100, so the answer is 1200 dollars.');
const other = read('\\boxed{1100}');

console.log(diversity.compare(json, prose)); // same
console.log(diversity.compare(json, other)); // different
console.log(diversity.divergence([json, prose, other]).toFixed(3)); // 0.637
console.log(jensenShannon([[1, 0], [0, 1]]).toFixed(3)); // 0.693
