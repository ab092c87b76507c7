import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkEncoder } from '@daa/spec/testing';
import { scratchFolder } from '@daa/test-support';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { excerptOf } from '../src/embedder.ts';
import { createEncoder, lexicalEmbedder, loadEncoder, traceOf } from '../src/index.ts';
import { dot } from '../src/vectors.ts';
import { windowStart } from '../src/window.ts';

const traceWith = (steps) => ({ task: steps[0], steps, context: '' });
const numbered = (count) => Array.from({ length: count }, (_, step) => `Step ${step}: ${'go on '.repeat(step % 7)}`);

function watchedEncoder() {
  const lexical = lexicalEmbedder();
  const seen = [];
  const embed = (text) => {
    seen.push(text);
    return lexical.embed(text);
  };
  return { seen, encoder: createEncoder({ embedder: { ...lexical, embed } }) };
}

describe('the lexical embedder', () => {
  const { embed } = lexicalEmbedder();

  it('gives any text a vector of unit length, or zeros', () => {
    const property = fc.property(fc.string({ unit: 'binary', maxLength: 300 }), (text) => {
      const vector = embed(text);
      if (vector.some((value) => value !== 0)) expect(dot(vector, vector)).toBeCloseTo(1, 5);
      expect(embed(text)).toEqual(vector);
    });
    fc.assert(property, { seed: 1 });
  });

  it("reads a number's shape but not its digits, and ignores case and spacing", () => {
    expect(embed('Add 17 and 2.5')).toEqual(embed(' add  93\r\nAND 4.1'));
    expect(embed('Add 17 and 2.5')).not.toEqual(embed('Add 17000 and 2.5'));
  });

  it('puts tasks of one template closer than tasks of two', () => {
    const [pears, plums] = ['pear, fig, apple', 'plum, date, lime'].map((words) =>
      embed(`Sort these words in rising order: ${words}`),
    );
    expect(dot(pears, plums)).toBeGreaterThan(0.5);
    expect(Math.abs(dot(pears, embed('How many days lie between 3 May and 19 June?')))).toBeLessThan(0.2);
  });
});

describe('createEncoder', () => {
  it('meets the Encoder contract', () => checkEncoder(createEncoder()));

  it('keeps its id, which trained policies pin', () => {
    expect(createEncoder().id).toBe('lexical-1-7263682d');
  });

  it('changes its id with its weights', () => {
    const { id, weights } = createEncoder();
    const changed = structuredClone(weights);
    changed.layers.reset.scale *= 1.01;
    expect(createEncoder({ weights: changed }).id).not.toBe(id);
  });

  it('embeds only the new step of a growing trace, and gives what a fresh encoder gives', async () => {
    const { encoder, seen } = watchedEncoder();
    const steps = numbered(70);
    for (let count = 1; count <= steps.length; count++) {
      const trace = traceWith(steps.slice(0, count));
      expect(await encoder.encode(trace)).toEqual(await createEncoder().encode(trace));
    }
    expect(seen).toEqual(steps);
  });

  it('reads a bounded part of a huge history, from both ends of each step', async () => {
    const { encoder, seen } = watchedEncoder();
    await encoder.encode(traceWith(numbered(500).map((step) => `${step}${'filler '.repeat(2000)}end`)));
    expect(seen.length).toBeLessThanOrEqual(33);
    for (const text of seen) expect(text).toMatch(/^Step [^]{3000,3992}end$/);
  });

  it('is not swamped by a long system prompt and many tools', async () => {
    const encoder = createEncoder();
    const system = { role: 'system', content: 'Reason with rigour about architecture and proofs. '.repeat(500) };
    const tools = numbered(21).map((description, index) => ({
      type: 'function',
      function: { name: `tool${index}`, description },
    }));
    const encode = (content) => encoder.encode(traceOf({ messages: [system, { role: 'user', content }], tools }));
    const easy = await encode('What time is it?');
    const hard = await encode(
      'Design a multi-region, sharded ledger that survives the loss of a region, compare consensus protocols for it, and prove that it never loses an acknowledged write.',
    );
    expect(easy).toEqual(await encoder.encode(traceWith(['What time is it?'])));
    expect(hard.complexity).toBeGreaterThan(easy.complexity + 0.1);
  });

  it('does not let a caller alter later encodings', async () => {
    const encoder = createEncoder();
    const first = await encoder.encode(traceWith(['A task']));
    const copy = structuredClone(first);
    first.state.fill(9);
    first.embedding.fill(9);
    expect(await encoder.encode(traceWith(['A task']))).toEqual(copy);
  });

  it('takes an embedder that has no weights, and checks its size', async () => {
    const embedder = {
      id: 'own',
      size: 2,
      maxCharacters: 100,
      embed: (text) => Float32Array.of(Math.cos(text.length), Math.sin(text.length)),
    };
    expect(await createEncoder({ embedder }).encode(traceWith(['A task']))).toMatchObject({
      complexity: 0.5,
      mistake: 0.5,
    });
    await expect(createEncoder({ embedder: { ...embedder, size: 3 } }).encode(traceWith(['A task']))).rejects.toThrow(
      'returned 2 numbers',
    );
  });

  it('rejects when aborted', async () => {
    const encoding = createEncoder().encode(traceWith(['A task']), { signal: AbortSignal.abort() });
    await expect(encoding).rejects.toMatchObject({ code: 'aborted' });
  });
});

describe('bounds on input', () => {
  it('reads all of a short trace, and the latest 17 to 32 steps of a long one', () => {
    for (let count = 0; count < 200; count++) {
      expect(count - windowStart(count)).toBeGreaterThanOrEqual(count <= 32 ? count : 17);
      expect(count - windowStart(count)).toBeLessThanOrEqual(32);
    }
  });

  it('never lets an excerpt pass its limit', () => {
    const property = fc.property(fc.string(), fc.integer({ min: 1, max: 12 }), (text, limit) => {
      expect(excerptOf(text, limit)).toHaveLength(Math.min(text.length, limit));
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('loadEncoder', () => {
  function saved(change) {
    const weights = structuredClone(createEncoder().weights);
    change(weights);
    const path = join(scratchFolder(), 'weights.json');
    writeFileSync(path, JSON.stringify(weights));
    return path;
  }

  it('opens saved weights', async () => {
    expect((await loadEncoder(saved(() => {}))).id).toBe(createEncoder().id);
  });

  it.each([
    [(weights) => (weights.version = 2), 'version: expected encoder weights of version 1'],
    [(weights) => (weights.embedder = 'own'), 'embedder: "own" is not built in'],
    [(weights) => (weights.embedder = 'lexical-0'), 'embedder: the weights were trained with "lexical-0"'],
    [(weights) => delete weights.layers.reset, 'layers.reset: is missing'],
    [(weights) => (weights.layers.mistake.values = 'AAA='), 'layers.mistake.values: expected 65 weights, found 1'],
  ])('names the file, the field and the cause (%#)', async (change, message) => {
    await expect(loadEncoder(saved(change))).rejects.toThrow(`weights.json: ${message}`);
  });
});

describe('checkEncoder', () => {
  let calls = 0;
  it.each([
    [() => ({ state: new Float32Array(3) }), 'stateSize is 64'],
    [() => ({ complexity: NaN }), 'outside 0 to 1'],
    [() => ({ complexity: 1 / ++calls }), 'must not depend on'],
    [({ context }) => ({ embedding: new Float32Array(512).fill(context.length) }), 'task alone'],
  ])('catches a faulty encoder (%#)', async (fault, message) => {
    const sound = createEncoder();
    const encode = async (trace) => ({ ...(await sound.encode(trace)), ...fault(trace) });
    await expect(checkEncoder({ ...sound, encode })).rejects.toThrow(message);
  });
});
