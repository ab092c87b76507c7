import { costOf, textOf, usageOf, type Message, type Price, type RecordedSample } from '@daa/spec';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';

// What a chat API adds around each message, and before the reply.
const FRAMING_TOKENS = { message: 4, reply: 3 };

export function promptTokensOf(messages: readonly Message[]): number {
  return messages.reduce((sum, each) => sum + tokensOf(textOf(each)) + FRAMING_TOKENS.message, FRAMING_TOKENS.reply);
}

function tokensOf(text: string): number {
  // A model may have written a special token's name, which is plain text here.
  return countTokens(text, { disallowedSpecial: new Set() });
}

/** A published answer at a list price. Tokens that upstream did not count are estimated with the o200k tokenizer. */
export function pricedAnswer(
  price: Price,
  answer: { text: string; correct: boolean; inputTokens: number; outputTokens?: number },
): RecordedSample {
  const { inputTokens, outputTokens = tokensOf(answer.text) } = answer;
  return { ...answer, outputTokens, costUsd: costOf(price, usageOf({ input: inputTokens, output: outputTokens })) };
}
