import { createRandom, usageOf, type Arbitrator, type ArbitratorOptions, type Message } from '@daa/spec';
import { scriptedModel } from '@daa/spec/testing';

export interface LiveScenario {
  runs: number;
  seed: number;
  /** What a cheap step achieves, where a premium step achieves 1. At 0.5, cheap steps double a run's length. */
  progress: number;
  /** A cheap model's price, as a share of the premium model's. */
  priceShare: number;
}

const PRICE = { input: 4, output: 20 };
const TOKENS = { prompt: 2000, result: 1000, reply: 100 };

/**
 * An agent whose history grows with every step. Each cheap step is right by itself, so no audit can fault it.
 * `costShare` is the whole bill, over what the premium model alone would have paid for the same tasks.
 */
export async function simulateLiveRuns(
  create: (options: ArbitratorOptions) => Arbitrator,
  { runs, seed, progress, priceShare }: LiveScenario,
): Promise<{ arbitrator: Arbitrator; costShare: number }> {
  const random = createRandom(seed);
  const inputAt = (step: number): number => TOKENS.prompt + step * TOKENS.result;
  const model = (name: string, text: string, share: number): ArbitratorOptions['premium'] =>
    scriptedModel(
      name,
      ({ messages }) => ({ text, usage: usageOf({ input: inputAt(messages.length >> 1), output: TOKENS.reply }) }),
      { price: { input: share * PRICE.input, output: share * PRICE.output } },
    );
  let [spentUsd, premiumUsd] = [0, 0];
  const arbitrator = create({
    premium: model('big', 'act', 1),
    economy: ['small', 'tiny'].map((name) => model(name, 'look', priceShare)),
    grade: () => true,
    random: random.next,
    onDecision: ({ costUsd }) => void (spentUsd += costUsd!),
  });

  for (let task = 0; task < runs; task++) {
    const [run, needed] = [`task-${task}`, 2 + random.integer(5)];
    const messages: Message[] = [{ role: 'user', content: `Do task ${task}.` }];
    for (let done = 0; done < needed;) {
      const { text, message } = await arbitrator.step({ messages: [...messages] }, { run });
      messages.push(message, { role: 'user', content: `Result ${messages.length}.` });
      done += text === 'act' ? 1 : progress;
    }
    await arbitrator.report(run, { success: true });
    for (let step = 0; step < needed; step++)
      premiumUsd += (inputAt(step) * PRICE.input + TOKENS.reply * PRICE.output) / 1e6;
  }
  await arbitrator.flush();
  return { arbitrator, costShare: spentUsd / premiumUsd };
}
