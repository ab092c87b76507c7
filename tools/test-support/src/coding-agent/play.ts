import { costOf, type Arbitrator, type ArbitratorOptions, type Model, type Price, type Usage } from '@daa/spec';
import { CHEAP, isRight, latencyMsOf, openingOf, PREMIUM, PRICES, resultOf, STEPS } from './work.ts';

/** A vendor with a prompt cache, whose entries expire by the given clock. It reports each call that it bills. */
export type AgentVendor = (
  clock: () => number,
  onBilled: (model: string, usage: Usage) => void,
) => Promise<{ model(name: string, price: Price): Model; close(): Promise<void> }>;

export interface AgentRun {
  /** What the vendor charged, audits included. */
  costUsd: number;
  /** On a simulated clock. */
  latencyMs: number;
  wrongSteps: number;
  cheapSteps: number;
}

/** Plays runs of a simulated coding agent, one after another. Without economy models it is the premium model alone. */
export async function playCodingAgent(
  vendorOf: AgentVendor,
  arbitratorOf: (options: Pick<ArbitratorOptions, 'premium' | 'economy' | 'clock'>) => Arbitrator,
  runs: number,
  firstRun = 1,
): Promise<AgentRun[]> {
  let [now, billedUsd, isWaiting] = [0, 0, false];
  const priceOf = (name: string): Price => (name === PREMIUM ? PRICES.premium : PRICES.cheap);
  const vendor = await vendorOf(
    () => now,
    (name, usage) => (billedUsd += costOf(priceOf(name), usage)),
  );
  // Calls that go out together overlap, and one that the agent does not wait for takes none of its time.
  const timed = (name: string): Model => {
    const model = vendor.model(name, priceOf(name));
    const generate: Model['generate'] = async (request, options) => {
      const startedAt = now;
      const answer = await model.generate(request, options);
      await new Promise((resolve) => setImmediate(resolve));
      const latencyMs = latencyMsOf(name, answer.usage.output);
      if (isWaiting) now = Math.max(now, startedAt + latencyMs);
      return { ...answer, latencyMs };
    };
    return Object.create(model, { generate: { value: generate } }) as Model;
  };
  const arbitrator = arbitratorOf({ premium: timed(PREMIUM), economy: CHEAP.map(timed), clock: () => now });

  const played: AgentRun[] = [];
  for (let run = firstRun; run < firstRun + runs; run++) {
    const result = { costUsd: -billedUsd, latencyMs: -now, wrongSteps: 0, cheapSteps: 0 };
    let request = openingOf(run);
    for (let step = 0; step < STEPS; step++) {
      isWaiting = true;
      const { answer, message, chosen } = await arbitrator.step(request);
      isWaiting = false;
      await arbitrator.flush?.();
      result.wrongSteps += Number(!isRight(answer, request));
      result.cheapSteps += Number(chosen !== PREMIUM);
      const results = answer.toolCalls.map(({ id }) => ({
        role: 'tool' as const,
        tool_call_id: id,
        content: resultOf(run, step),
      }));
      request = { ...request, messages: [...request.messages, message, ...results] };
    }
    played.push({ ...result, costUsd: result.costUsd + billedUsd, latencyMs: result.latencyMs + now });
  }
  await vendor.close();
  return played;
}
