import {
  DaaError,
  errorMessage,
  InputError,
  type Answer,
  type JsonSchema,
  type Model,
  type Verdict,
  type Verifier,
  type VerifyContext,
} from '@daa/spec';
import { jsonViolation, schemaViolation } from './decision/schema.ts';
import { describe, judgeRequest, transcriptOf } from './decision/prompts.ts';

const JUDGE_INSTRUCTION =
  'Check whether the response is a correct next turn of the conversation. ' +
  'Reply with only PASS, or with FAIL, a colon and what is wrong.';

function verdictOf(critique: string | undefined): Verdict {
  return critique === undefined ? { error: 0 } : { error: 1, critique };
}

/** Has a model check each answer. Anything but a plain pass is a failure. */
export function judgeVerifier(judge: Model, { criteria }: { criteria?: string } = {}): Verifier {
  const instruction = criteria ? `${JUDGE_INSTRUCTION} Judge by these criteria: ${criteria}` : JUDGE_INSTRUCTION;
  return {
    name: 'judge',
    async verify(context) {
      const material = { conversation: transcriptOf(context.request), response: describe(context.answer) };
      const reply = (await context.ask(judge, judgeRequest(instruction, material))).text.trim();
      if (reply === '') throw new DaaError('model-failed', `${judge.name}: gave no verdict`);
      return verdictOf(/^\W{0,3}pass\W{0,3}$/i.test(reply) ? undefined : reply.replace(/^\W{0,3}fail\W{0,4}/i, ''));
    },
  };
}

/** Checks that an answer's text is JSON that follows a schema. It says nothing about tool calls. */
export function schemaVerifier(schema: JsonSchema): Verifier {
  try {
    schemaViolation(schema, null);
  } catch (cause) {
    throw new InputError(`schemaVerifier: not a usable JSON Schema (${errorMessage(cause)})`, { cause });
  }
  return {
    name: 'schema',
    applies: (answer) => answer.toolCalls.length === 0,
    verify: ({ answer }) => verdictOf(jsonViolation(schema, answer.text)),
  };
}

/** True passes the answer. False fails it, and so does text, which tells the retrying model what is wrong. */
export type Check = (answer: Answer, context: VerifyContext) => boolean | string | Promise<boolean | string>;

/** Makes a verifier of a function, such as one that runs tests. */
export function codeVerifier(check: Check): Verifier {
  return {
    name: 'code',
    async verify(context) {
      const outcome = await check(context.answer, context);
      if (typeof outcome === 'string') return verdictOf(outcome);
      return { error: outcome === true ? 0 : 1 };
    },
  };
}
