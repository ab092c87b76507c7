// Simulated traffic whose truth is known, for measuring the autopilot.
import { usageOf, type Answer, type Arbitrator, type Message, type Model, type ModelRequest } from '@daa/spec';

/** One step. Each model's answer is `RIGHT` unless it is given here. */
export interface SimulatedStep {
  a?: string;
  b?: string;
  big?: string;
  system?: string;
  task?: string;
}

export interface Outcome {
  /** The net wrong answers against the premium model. */
  lost: number;
  cheap: number;
  /** Of every call, as a share of the premium model's cost. */
  costShare: number;
}

export const RIGHT = '42';
export const SHARED_MISTAKE: SimulatedStep = { a: '41', b: '41' };
const USAGE = usageOf({ input: 100, output: 100 });

export const grade = ({ text }: Answer): boolean => text === RIGHT;

/** A premium model and two cheap ones at 2% and 3% of its price, which answer at once and keep no requests. */
export class Traffic {
  readonly pool = { premium: this.#model('big', 1), economy: [this.#model('a', 0.02), this.#model('b', 0.03)] };
  readonly #steps = new WeakMap<Message, SimulatedStep>();
  #spent = 0;

  requestFor(step: SimulatedStep): ModelRequest {
    const system = step.system === undefined ? [] : [{ role: 'system', content: step.system } as const];
    const messages = [...system, { role: 'user', content: step.task ?? 'What is six times seven?' } as const];
    this.#steps.set(messages.at(-1)!, step);
    return { messages };
  }

  /** Serves the steps one after another, and does not wait for audits between them. */
  async serve(arbitrator: Arbitrator, count: number, stepAt: (index: number) => SimulatedStep): Promise<Outcome> {
    const before = this.#spent;
    let [lost, cheap] = [0, 0];
    for (let index = 0; index < count; index++) {
      const step = stepAt(index);
      const { text, chosen } = await arbitrator.step(this.requestFor(step));
      lost += Number((step.big ?? RIGHT) === RIGHT) - Number(text === RIGHT);
      cheap += Number(chosen !== 'big');
    }
    return { lost, cheap, costShare: (this.#spent - before) / count };
  }

  #model(name: 'a' | 'b' | 'big', costUsd: number): Model {
    const rate = (costUsd * 1e6) / (USAGE.input + USAGE.output);
    return {
      name,
      provider: 'simulated',
      modelId: name,
      price: { input: rate, output: rate },
      capabilities: { tools: true, images: true, structuredOutput: true },
      generate: ({ messages }) => {
        this.#spent += costUsd;
        const step = this.#steps.get(messages.at(-1)!);
        const text = step ? (step[name] ?? RIGHT) : 'UNSURE';
        return Promise.resolve({ text, toolCalls: [], finishReason: 'stop', usage: USAGE, costUsd });
      },
    };
  }
}
