import { createArbitrator, scriptedModel, type Model } from '@daa/core';
import { asLanguageModel } from '@daa/core/ai-sdk';
import { textOf } from '@daa/spec';
import { tool, ToolLoopAgent } from 'ai';
import { z } from 'zod';

// Scripted models let this run with no key: each calls the tool, and then reports its result.
function clerk(name: string, rate: number): Model {
  return scriptedModel(
    name,
    ({ messages }) => {
      const last = messages.at(-1)!;
      if (last.role === 'tool') return `${textOf(last)} bolts`;
      return { toolCalls: [{ id: 'call_1', name: 'countStock', arguments: { item: 'bolts' } }] };
    },
    { price: { input: rate, output: 4 * rate } },
  );
}

const daa = createArbitrator({
  premium: clerk('big', 4),
  economy: [clerk('small', 0.1), clerk('tiny', 0.05)],
  onDecision: ({ chosen, decisions }) => console.log(`${chosen}: ${decisions.at(-1)?.reason}`),
});

const agent = new ToolLoopAgent({
  model: asLanguageModel(daa),
  tools: {
    countStock: tool({
      description: 'How many of an item are in stock',
      inputSchema: z.object({ item: z.string() }),
      execute: ({ item }) => (item === 'bolts' ? 412 : 0),
    }),
  },
});

console.log((await agent.generate({ prompt: 'How many bolts do we have?' })).text);
