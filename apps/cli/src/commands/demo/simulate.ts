import {
  costOf,
  createRandom,
  estimateTextTokens,
  usageOf,
  type Random,
  type RecordedAnswer,
  type RecordedQuestion,
} from '@daa/spec';

export const PREMIUM = 'premium';

/** A model is right with probability sigmoid(skill - difficulty), as in item response theory. */
const MODELS = [
  { name: 'tiny', skill: 1.5, price: { input: 0.05, output: 0.2 } },
  { name: 'small', skill: 2.5, price: { input: 0.15, output: 0.6 } },
  { name: 'medium', skill: 3.5, price: { input: 0.8, output: 3 } },
  { name: PREMIUM, skill: 5.5, price: { input: 4, output: 20 } },
];

const KINDS: { tag: string; difficulty: number; pose: (first: number, second: number) => [string, number] }[] = [
  {
    tag: 'stock',
    difficulty: -2.5,
    pose: (held, added) => [
      `A depot holds ${held} crates and receives ${added} more. How many has it now?`,
      held + added,
    ],
  },
  {
    tag: 'orders',
    difficulty: -1,
    pose: (boxes, items) => [
      `An order is for ${boxes} boxes of ${items} bolts. How many bolts are there?`,
      boxes * items,
    ],
  },
  {
    tag: 'rota',
    difficulty: 0.5,
    pose: (days, offset) => [
      `A 7-day rota starts on day ${offset}. How many whole rotas fit before day ${days + offset}?`,
      Math.floor(days / 7),
    ],
  },
  {
    tag: 'remainders',
    difficulty: 3,
    pose: (base, modulus) => [
      `What is the remainder when the cube of ${base} is divided by ${modulus}?`,
      base ** 3 % modulus,
    ],
  },
];

/** Questions of one kind differ in difficulty, so models tend to fail together. */
const DIFFICULTY_SPREAD = 1.2;
/** How often a wrong answer is the one that tempts every model, and so passes for agreement. */
const SHARED_MISTAKE_RATE = 0.2;

/** Made-up models' answers to arithmetic questions. It shows how DAA works, and says nothing of real models. */
export function simulateRecording(count: number, seed: number): RecordedQuestion[] {
  const random = createRandom(seed);
  return Array.from({ length: count }, (_, index) => {
    const kind = KINDS[random.integer(KINDS.length)]!;
    const [prompt, expected] = kind.pose(20 + random.integer(980), 20 + random.integer(980));
    const difficulty = kind.difficulty + DIFFICULTY_SPREAD * random.normal();
    const answers = MODELS.map(
      (model) => [model.name, simulateAnswer(model, { prompt, expected, difficulty }, random)] as const,
    );
    return {
      id: `q${index + 1}`,
      messages: [{ role: 'user', content: prompt }],
      expected,
      tags: [kind.tag],
      answers: Object.fromEntries(answers),
    };
  });
}

function simulateAnswer(
  { skill, price }: (typeof MODELS)[number],
  { prompt, expected, difficulty }: { prompt: string; expected: number; difficulty: number },
  random: Random,
): RecordedAnswer {
  const correct = random.next() < 1 / (1 + Math.exp(difficulty - skill));
  const mistake = random.next() < SHARED_MISTAKE_RATE ? 1 : 2 + random.integer(50);
  const text = `The answer is ${correct ? expected : expected + mistake}.`;
  const [inputTokens, outputTokens] = [estimateTextTokens(prompt), estimateTextTokens(text)];
  return {
    text,
    correct,
    inputTokens,
    outputTokens,
    costUsd: costOf(price, usageOf({ input: inputTokens, output: outputTokens })),
  };
}
