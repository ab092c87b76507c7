import assert from 'node:assert/strict';
import type { Message, Tool } from '../conversation.ts';
import { completionTokens, promptTokens, usageOf } from '../cost.ts';
import { ModelError } from '../errors.ts';
import { messageOf, parseArguments, type Answer, type Delta, type Model, type ModelRequest } from '../model.ts';

const FINISH_REASONS = ['stop', 'tool-calls', 'length', 'refusal', 'other'];
const OUTPUT_TOKENS = 256;
const QUESTION: Message = { role: 'user', content: 'What is the weather in Lisbon? Answer in one sentence.' };
const WEATHER_TOOL: Tool = {
  type: 'function',
  function: {
    name: 'get_weather',
    description: 'Gives the weather in a city.',
    parameters: { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] },
  },
};

/** A turn of some other vendor's, with an id that few accept and a signature that none can verify. */
const FOREIGN_CALL_ID = `functions.get_weather:${'0'.repeat(60)}`;
const FOREIGN_TURN: Message[] = [
  {
    ...messageOf({
      text: '',
      toolCalls: [{ id: FOREIGN_CALL_ID, name: 'get_weather', arguments: { city: 'Lisbon' } }],
    }),
    native: {
      api: 'anthropic',
      endpoint: 'https://vendor.invalid',
      model: 'another-model',
      blocks: [{ type: 'thinking', thinking: 'The tool will know.', signature: 'foreign' }],
    },
  },
  { role: 'tool', tool_call_id: FOREIGN_CALL_ID, content: 'Sunny' },
];

/**
 * Rejects with an `AssertionError` that names the first rule the model breaks. It works in any test runner.
 * It makes up to six short calls, and judges the form of the answers, not their truth.
 */
export async function checkModel(model: Model): Promise<void> {
  for (const field of ['name', 'provider', 'modelId'] as const)
    assert.ok(typeof model[field] === 'string' && model[field] !== '', `${field} must be a string that is not empty`);
  for (const ability of ['tools', 'images', 'structuredOutput'] as const)
    assert.ok(typeof model.capabilities?.[ability] === 'boolean', `capabilities.${ability} must be true or false`);

  const question = { messages: [{ role: 'system', content: 'Be brief.' }, QUESTION] } satisfies ModelRequest;
  await ask(model, 'a question', question);
  await askStreamed(model, 'a streamed question', question);

  const aborted = await model.generate(question, { signal: AbortSignal.abort() }).catch((error: unknown) => error);
  const isAbort = aborted instanceof ModelError && aborted.fault === 'aborted';
  assert.ok(isAbort, 'an aborted call must reject with a ModelError whose fault is "aborted"');

  if (!model.capabilities.tools) return;
  const tools = [WEATHER_TOOL];
  const called = await askStreamed(model, 'a request with tools', { messages: [QUESTION], tools });
  const results = called.toolCalls.map(({ id }): Message => ({ role: 'tool', tool_call_id: id, content: 'Sunny' }));
  if (results.length > 0)
    await ask(model, 'its own tool call and the result', {
      messages: [QUESTION, messageOf(called), ...results],
      tools,
    });
  const foreign = { messages: [QUESTION, ...FOREIGN_TURN], tools };
  if (!model.declines?.(foreign, 0)) await ask(model, "another vendor's history", foreign);
}

async function ask(model: Model, name: string, given: ModelRequest, onDelta?: (delta: Delta) => void): Promise<Answer> {
  const request = { ...structuredClone(given), maxOutputTokens: OUTPUT_TOKENS };
  const before = structuredClone(request);
  const answer = await model
    .generate(request, { onDelta })
    .catch((error: unknown) => assert.fail(`${name}: the call failed with ${String(error)}`));
  assert.deepEqual(request, before, `${name}: the request must not be changed, since other models get it too`);
  checkAnswer(model, name, answer);
  return answer;
}

async function askStreamed(model: Model, name: string, request: ModelRequest): Promise<Answer> {
  let text = '';
  const calls: { id: string; name: string; arguments: string }[] = [];
  const answer = await ask(model, name, request, (delta) => {
    if (delta.type === 'text') text += delta.text;
    else if (delta.type === 'tool-call') calls[delta.index] = { id: delta.id, name: delta.name, arguments: '' };
    else if (delta.type === 'tool-arguments')
      (calls[delta.index] ?? assert.fail('arguments came before their tool call')).arguments += delta.text;
  });
  assert.ok(text === answer.text, `${name}: the text deltas must add up to the answer's text`);
  const streamed = calls.map((call) => ({ ...call, arguments: parseArguments(call.arguments) }));
  assert.deepEqual(streamed, answer.toolCalls, `${name}: the tool deltas must add up to the answer's tool calls`);
  return answer;
}

function checkAnswer({ price }: Model, name: string, answer: Answer): void {
  const { text, toolCalls, finishReason, usage, costUsd, logprobs = [] } = answer;
  const demand = (holds: unknown, rule: string): void => assert.ok(holds, `${name}: ${rule}`);
  demand(typeof text === 'string' && Array.isArray(toolCalls), 'text must be a string, and toolCalls a list');
  demand(FINISH_REASONS.includes(finishReason), `finishReason must be one of ${FINISH_REASONS.join(', ')}`);
  demand(finishReason !== 'stop' || toolCalls.length === 0, 'an answer that calls tools must not finish with "stop"');
  demand(
    finishReason !== 'tool-calls' || toolCalls.length > 0,
    'an answer that finishes with "tool-calls" must hold one',
  );
  const ids = new Set(toolCalls.map(({ id }) => id).filter(Boolean));
  demand(ids.size === toolCalls.length, 'each tool call needs an id of its own');
  for (const kind of Object.keys(usageOf()) as Exclude<keyof typeof usage, 'surchargeUsd'>[])
    demand(Number.isInteger(usage?.[kind]) && usage[kind] >= 0, `usage.${kind} must be a whole number, 0 or more`);
  const isCounted = promptTokens(usage) > 0 && (completionTokens(usage) > 0 || text === '');
  demand(isCounted, 'usage must not be zero: estimate it where the server gives none');
  demand(
    price ? Number.isFinite(costUsd) : costUsd !== 0,
    'costUsd must be a number given a price, and never 0 without',
  );
  demand(
    logprobs.every((logprob) => logprob <= 0),
    'a log-probability cannot be above 0',
  );
}
