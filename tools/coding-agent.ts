// Plays a simulated coding agent through DAA, and prints its bill and speed beside the cached premium model's.
// The client sets no cache marks, and the bill is what a loopback imitation of Claude's API charges.
// Usage: node --conditions=@daa/source tools/coding-agent.ts [--runs N] [--first-run N] [--no-tools] [--no-grade] [--in-process]
import { parseArgs } from 'node:util';
import { createArbitrator } from '@daa/core';
import { anthropic } from '@daa/providers/anthropic';
import { createRandom, type ModelRequest } from '@daa/spec';
import {
  cachedVendor,
  isRight,
  placeOf,
  playCodingAgent,
  replyOf,
  STEPS,
  TOOL_SETTINGS,
  type AgentRun,
  type AgentVendor,
} from '@daa/test-support/coding-agent';
import { startVendorServer } from '@daa/test-support/vendors';

const { values } = parseArgs({
  allowNegative: true,
  options: {
    runs: { type: 'string', default: '600' },
    'first-run': { type: 'string', default: '1' },
    tools: { type: 'boolean', default: true },
    grade: { type: 'boolean', default: true },
    'in-process': { type: 'boolean', default: false },
  },
});
const [runs, firstRun] = [Number(values.runs), Number(values['first-run'])];

const loopbackVendor: AgentVendor = async (clock, onBilled) => {
  const server = await startVendorServer(
    (call) => {
      server.calls.length = 0;
      void call.settled.then(() => call.usage && onBilled(call.model, call.usage));
      const { text, toolCalls, outputTokens } = replyOf(call.model, ...placeOf(call.body as unknown as ModelRequest));
      return { text, toolCalls: [...toolCalls], usage: { output: outputTokens } };
    },
    { caching: true, clock },
  );
  return {
    model: (name, price) => anthropic(name, { price, baseUrl: server.url, apiKey: 'loopback' }),
    close: server.close,
  };
};
const vendor = values['in-process'] ? cachedVendor : loopbackVendor;

const random = createRandom(firstRun);
const settings = {
  ...(values.tools && { tools: TOOL_SETTINGS }),
  ...(values.grade && { grade: isRight }),
  random: () => random.next(),
};
const played = await playCodingAgent(vendor, (models) => createArbitrator({ ...models, ...settings }), runs, firstRun);
const half = Math.floor(runs / 2);
// Every run of the premium model costs about the same, once a first one has warmed its cache.
const [, ...alone] = await playCodingAgent(
  vendor,
  ({ premium, clock }) => createArbitrator({ premium, clock }),
  1 + Math.min(half, 100),
  firstRun + half - 1,
);

const meanOf = (list: AgentRun[], field: keyof AgentRun): number =>
  list.reduce((sum, run) => sum + run[field], 0) / list.length;
const medianMs = (list: AgentRun[]): number =>
  list.map((run) => run.latencyMs).sort((a, b) => a - b)[Math.floor(list.length / 2)]!;
const summaryOf = (list: AgentRun[]): Record<string, string> => ({
  'cost a run': `$${meanOf(list, 'costUsd').toFixed(4)}`,
  'of premium': `${((100 * meanOf(list, 'costUsd')) / meanOf(alone, 'costUsd')).toFixed(1)}%`,
  'points lost': ((100 * meanOf(list, 'wrongSteps')) / STEPS).toFixed(2),
  'cheap steps': `${((100 * meanOf(list, 'cheapSteps')) / STEPS).toFixed(0)}%`,
  'median run': `${(medianMs(list) / 1000).toFixed(1)} s`,
});
console.table({
  'premium alone': summaryOf(alone),
  'DAA, first half': summaryOf(played.slice(0, half)),
  'DAA, second half': summaryOf(played.slice(half)),
});
