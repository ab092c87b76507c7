import { estimatePromptTokens, usageOf, type Message } from '@daa/spec';
import { scriptedModel } from '@daa/spec/testing';
import type { AgentVendor } from './play.ts';
import { placeOf, replyOf } from './work.ts';

const CACHE_MS = 5 * 60_000;

/** A vendor in this process that caches every prompt perfectly. It is far quicker than one behind HTTP. */
export const cachedVendor: AgentVendor = async (clock, onBilled) => ({
  model(name, price) {
    const cache = new WeakMap<Message, { tokens: number; usedAt: number }>();
    const model = scriptedModel(
      name,
      (request) => {
        model.requests.length = 0;
        const { messages, tools } = request;
        const [run, step] = placeOf(request);
        const tokens = estimatePromptTokens(request);
        const hit = messages
          .map((message) => cache.get(message))
          .findLast((entry) => entry && clock() - entry.usedAt < CACHE_MS);
        const cachedInput = hit?.tokens ?? 0;
        cache.set(messages[0]!, {
          tokens: estimatePromptTokens({ messages: messages.slice(0, 1), tools }),
          usedAt: clock(),
        });
        cache.set(messages.at(-1)!, { tokens, usedAt: clock() });
        const { text, toolCalls, outputTokens } = replyOf(name, run, step);
        const usage = usageOf({ cachedInput, cacheWrite: tokens - cachedInput, output: outputTokens });
        onBilled(name, usage);
        return { text, toolCalls: toolCalls.map((call) => ({ ...call, id: `toolu_${run}_${step}` })), usage };
      },
      { price },
    );
    return model;
  },
  close: async () => {},
});
