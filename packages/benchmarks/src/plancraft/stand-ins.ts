import { costOf, emitAnswer, estimatePromptTokens, estimateTextTokens, textOf, usageOf } from '@daa/spec';
import type { Answer, Model, ModelRequest, Price, Task } from '@daa/spec';
import { FULL_SEARCH, GREEDY_SEARCH, nextTransfer } from './next-action.ts';
import type { SearchLimits } from './plan.ts';
import { parseObservation, transferText, type Observation } from './protocol.ts';
import type { RecipeBook } from './recipes.ts';

// The list prices of GPT-4o mini and GPT-4o, in USD per million tokens.
const ECONOMY_PRICE: Price = { input: 0.15, output: 0.6 };
const PREMIUM_PRICE: Price = { input: 2.5, output: 10 };

/** Both read the latest observation and the recipes that `search` gives to any agent, and nothing else. */
export function planCraftStandIns(book: RecipeBook): NonNullable<Task['standIns']> {
  return {
    economy: searchingModel('heuristic', book, GREEDY_SEARCH, ECONOMY_PRICE),
    premium: searchingModel('planner', book, FULL_SEARCH, PREMIUM_PRICE),
    note:
      'Stand-ins, not language models: "heuristic" is a greedy program, and "planner" is a full search that ' +
      'stands in for a premium model. Their prices are notional: those of GPT-4o mini and GPT-4o, on estimated tokens.',
  };
}

function latestObservation({ messages }: ModelRequest): Observation | undefined {
  for (const message of messages.toReversed()) {
    const observation = message.role === 'user' ? parseObservation(textOf(message)) : undefined;
    if (observation) return observation;
  }
  return undefined;
}

function searchingModel(name: string, book: RecipeBook, limits: SearchLimits, price: Price): Model {
  return {
    name,
    provider: 'stand-in',
    modelId: `plancraft-${name}`,
    price,
    capabilities: { tools: false, images: false, structuredOutput: false },
    declines(request, sample) {
      // A second answer would always agree with the first, and so would prove nothing.
      if (sample > 0) return 'always gives the same answer';
      return latestObservation(request) ? undefined : 'plays only PlanCraft';
    },
    generate(request, { onDelta } = {}) {
      const observation = latestObservation(request);
      const transfer = observation && nextTransfer(book, observation, limits);
      const text = transfer ? transferText(transfer) : 'impossible: no plan was found';
      const usage = usageOf({ input: estimatePromptTokens(request), output: estimateTextTokens(text) });
      const answer: Answer = { text, toolCalls: [], finishReason: 'stop', usage, costUsd: costOf(price, usage) };
      if (onDelta) emitAnswer(answer, onDelta);
      return Promise.resolve(answer);
    },
  };
}
