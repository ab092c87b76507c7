import assert from 'node:assert/strict';
import { traceOf, type Encoder, type Encoding, type Trace } from '../encoder.ts';

const QUESTION = 'What time is it in Lisbon?';
const OTHER_QUESTION =
  'Design a sharded ledger that survives the loss of a region, and prove that it never loses a write.';
const LONG_TEXT = 'The quarterly figures follow, one line for each branch. '.repeat(10_000);

function conversation(...texts: string[]): Trace {
  return traceOf({ messages: texts.map((content, index) => ({ role: index % 2 ? 'assistant' : 'user', content })) });
}

const TRACES: Record<string, Trace> = {
  'a question': conversation(QUESTION),
  'a conversation': conversation(QUESTION, 'It is noon.', OTHER_QUESTION, 'Start from a consensus log.'),
  'an empty trace': conversation(),
  'an empty message': conversation(''),
  'other scripts and a broken surrogate': conversation('今何時ですか 🕛 كم الساعة \ud83d\0'),
  'a very long message': conversation(LONG_TEXT),
  'a very long context': { ...conversation(QUESTION), context: LONG_TEXT },
  'many steps': conversation(...Array.from({ length: 200 }, (_, step) => `Step ${step}`)),
};

function checkShape(encoder: Encoder, { state, embedding, complexity }: Encoding, name: string): void {
  const vectors = [
    ['state', state, encoder.stateSize],
    ['embedding', embedding, encoder.embeddingSize],
  ] as const;
  for (const [field, vector, size] of vectors) {
    assert.ok(vector instanceof Float32Array, `${name}: ${field} must be a Float32Array`);
    assert.ok(vector.length === size, `${name}: ${field} has ${vector.length} numbers, but ${field}Size is ${size}`);
    assert.ok(vector.every(Number.isFinite), `${name}: ${field} holds a number that is not finite`);
  }
  assert.ok(complexity >= 0 && complexity <= 1, `${name}: complexity is ${complexity}, outside 0 to 1`);
}

/** Rejects with an `AssertionError` that names the first rule the encoder breaks. It works in any test runner. */
export async function checkEncoder(encoder: Encoder): Promise<void> {
  assert.ok(typeof encoder.id === 'string' && encoder.id !== '', 'id must be a string that is not empty');

  const first = new Map<string, Encoding>();
  for (const [name, trace] of Object.entries(TRACES)) {
    const encoding = await encoder.encode(trace);
    checkShape(encoder, encoding, name);
    first.set(name, structuredClone(encoding));
  }

  const repeats = Object.entries(TRACES).reverse();
  const again = await Promise.all(repeats.map(([, trace]) => encoder.encode(trace)));
  repeats.forEach(([name], index) => {
    const message = `${name}: the encoding must not depend on what else is, or was, encoded`;
    assert.deepEqual(structuredClone(again[index]), first.get(name), message);
  });

  const { embedding } = first.get('a question')!;
  const message = 'the embedding must be of the task alone, whatever the context';
  assert.deepEqual(first.get('a very long context')!.embedding, embedding, message);
  const other = await encoder.encode(conversation(OTHER_QUESTION));
  assert.notDeepEqual(structuredClone(other), first.get('a question'), 'different tasks must get different encodings');
}
