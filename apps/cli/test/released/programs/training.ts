import { trainPolicy, type RecordedQuestion } from '@daa/training';

// A simulated recording, in which the small model fails on every large sum. `daa record` makes real ones.
const questions = Array.from({ length: 600 }, (_, index): RecordedQuestion => {
  const isHard = index % 5 === 0;
  const term = isHard ? 7_654_321 * (index + 1) : index;
  const answer = (correct: boolean, costUsd: number) => {
    return { text: correct ? `${term + 1}` : 'No idea.', correct, inputTokens: 12, outputTokens: 3, costUsd };
  };
  return {
    id: `q${index}`,
    messages: [{ role: 'user', content: `What is ${term} + 1?` }],
    answers: { small: answer(!isHard, 0.0001), big: answer(true, 0.002) },
  };
});

const { status, note, costUsd, premium } = await trainPolicy(questions, { premium: 'big', maxLoss: 0.02 });
console.log(status, `at ${Math.round((100 * costUsd) / premium.costUsd)}% of the premium cost`);
console.log(note);
