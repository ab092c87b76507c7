import { createRandom, type Message, type Question, type Tool } from '@daa/spec';

const STEPS = 20;
const WORDS = 'ledger order refund branch commit parser socket window invoice schema token report'.split(' ');

/** Conversations of 20 steps. Each has a 30,000-token prefix of its own, and a step adds about 250 tokens. */
export function* agentSteps(conversations: number): Generator<Question> {
  const random = createRandom(1);
  const prose = (words: number): string =>
    Array.from({ length: words }, () => WORDS[random.integer(WORDS.length)]).join(' ');
  const manual = prose(15_000);
  const tools = WORDS.map((name): Tool => ({ type: 'function', function: { name, description: prose(160) } }));
  for (let conversation = 0; conversation < conversations; conversation++) {
    const messages: Message[] = [{ role: 'system', content: `${manual} ${prose(20)}` }];
    for (let step = 0; step < STEPS; step++) {
      messages.push({ role: 'user', content: prose(110) });
      const expected = step % 7 === conversation % 7 ? -1 : messages.length;
      yield {
        id: `${conversation}-${step}`,
        conversation: String(conversation),
        messages: [...messages],
        tools,
        expected,
      };
      messages.push({ role: 'assistant', content: prose(30) });
    }
  }
}
