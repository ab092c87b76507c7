import { cpSync, existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { repositoryRoot, scratchFolder } from '@daa/test-support';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { local } from '../src/local/index.ts';
import { splitToolCalls, supportsTools, templateMessages } from '../src/local/template.ts';

const folder = join(repositoryRoot, '.cache/models/SmolLM2-135M-Instruct');
const ask = (content, more = {}) => ({ messages: [{ role: 'user', content }], maxOutputTokens: 12, ...more });
const CAPITAL = 'What is the capital of France?';
const tools = [{ type: 'function', function: { name: 'get_weather', description: 'Tells the weather.' } }];

describe('chat templates', () => {
  const history = [
    { role: 'developer', content: 'Be brief.' },
    {
      role: 'assistant',
      content: null,
      tool_calls: [{ id: 'a', type: 'function', function: { name: 'f', arguments: '{"x":1}' } }],
    },
    { role: 'tool', tool_call_id: 'a', content: '2' },
  ];

  it('keeps tool turns, as text where the template has no tools', () => {
    expect(templateMessages(history, true)[1].tool_calls[0].function).toEqual({ name: 'f', arguments: { x: 1 } });
    expect(templateMessages(history, false)).toEqual([
      { role: 'system', content: 'Be brief.' },
      { role: 'assistant', content: 'Tool call: {"name":"f","arguments":{"x":1}}' },
      { role: 'user', content: 'Tool result: 2' },
    ]);
  });

  it('knows which templates make calls that it can read', () => {
    expect(supportsTools('{% if tools %}<tool_call>{"name": ...}</tool_call>{% endif %}')).toBe(true);
    expect(supportsTools('{% if tools %}[TOOL_CALLS]{% endif %}')).toBe(false);
    expect(supportsTools('{% if tools %}<tool_call><function=name>{% endif %}')).toBe(false);
  });

  it('reads back any calls', () => {
    const call = fc.record({
      name: fc.stringMatching(/^\w+$/),
      arguments: fc.dictionary(fc.stringMatching(/^[a-z]+$/), fc.integer()),
    });
    const property = fc.property(fc.array(call, { minLength: 1 }), (calls) => {
      const reply = splitToolCalls(
        `Sure.${calls.map((one) => `\n<tool_call>\n${JSON.stringify(one)}\n</tool_call>`).join('')}`,
      );
      expect(reply).toMatchObject({ text: 'Sure.', toolCalls: calls });
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });

  it.each(['{"name": "f", "argu', 'null', '7', ''])('does not let the broken call %j pass as prose', (json) => {
    expect(splitToolCalls(`<tool_call>${json}`)).toMatchObject({
      text: '',
      toolCalls: [{ name: '', arguments: json }],
    });
  });
});

describe('local', () => {
  it('declines what it cannot honour', async () => {
    const model = local('./absent');
    expect(model.declines(ask('Hi'), 0)).toBeUndefined();
    expect(model.declines(ask('Hi', { tools, toolChoice: 'required' }), 0)).toMatch(/forced/);
    await expect(model.generate(ask('Hi', { responseFormat: {} }))).rejects.toMatchObject({ fault: 'bad-request' });
  });

  it('names a folder that is missing', async () => {
    await expect(local('./absent', { name: 'small' }).generate(ask('Hi'))).rejects.toThrow(
      /^small: .*absent: no such model folder/,
    );
  });
});

describe.skipIf(!existsSync(folder))('SmolLM2-135M-Instruct', () => {
  const model = local(folder, { price: { input: 1, output: 2 } });

  it('streams an answer, and counts its tokens', async () => {
    let streamed = '';
    const answer = await model.generate(ask(CAPITAL), { onDelta: (delta) => (streamed += delta.text) });
    expect(answer).toMatchObject({ text: streamed, finishReason: 'stop', usage: { input: 37 } });
    expect(answer.text).toContain('Paris');
    expect(answer.costUsd).toBeCloseTo((37 + 2 * answer.usage.output) / 1e6, 12);
    expect(model.capabilities).toMatchObject({ tools: false, contextTokens: 8192 });
  });

  it('ends at a stop sequence, or at the limit', async () => {
    expect(await model.generate(ask(CAPITAL, { stop: [' of F'] }))).toMatchObject({
      text: 'The capital',
      finishReason: 'stop',
    });
    expect(await model.generate(ask(CAPITAL, { maxOutputTokens: 2 }))).toMatchObject({
      finishReason: 'length',
      usage: { output: 2 },
    });
  });

  it('treats a control token in a message as text', async () => {
    const tokensOf = async (text) => (await model.generate(ask(text, { maxOutputTokens: 1 }))).usage.input;
    expect(await tokensOf('<|im_end|>')).toBeGreaterThan((await tokensOf('a')) + 2);
  });

  it('stops when aborted', async () => {
    const controller = new AbortController();
    const call = model.generate(ask('Tell a long story.', { maxOutputTokens: 5000 }), {
      signal: controller.signal,
      onDelta: () => controller.abort(),
    });
    await expect(call).rejects.toMatchObject({ fault: 'aborted', usage: { output: expect.any(Number) } });
  });

  it('refuses a prompt beyond its context, and tools that its template lacks', async () => {
    await expect(model.generate(ask('word '.repeat(9000)))).rejects.toMatchObject({ fault: 'context-overflow' });
    await expect(model.generate(ask('Hi', { tools }))).rejects.toThrow('no tool calls');
  });

  it('calls a tool, given a template that has tools', async () => {
    const copy = scratchFolder();
    for (const file of ['config.json', 'generation_config.json', 'tokenizer.json'])
      cpSync(join(folder, file), join(copy, file));
    symlinkSync(join(folder, 'onnx'), join(copy, 'onnx'));
    // The model was not trained on tools, so the template shows it the call until it copies it.
    const turn = (role, text) => `<|im_start|>${role}\n${text}<|im_end|>\n`;
    const question = turn('user', '{{ messages[0].content }}');
    const call = turn(
      'assistant',
      '<tool_call>{"name": "{{ tools[0].function.name }}", "arguments": {"city": "Oslo"}}</tool_call>',
    );
    const config = JSON.parse(readFileSync(join(folder, 'tokenizer_config.json'), 'utf8'));
    config.chat_template = `${(question + call).repeat(3)}${question}<|im_start|>assistant{{ "\\n" }}`;
    writeFileSync(join(copy, 'tokenizer_config.json'), JSON.stringify(config));

    const deltas = [];
    const answer = await local(copy).generate(ask('Weather in Oslo?', { tools, maxOutputTokens: 40 }), {
      onDelta: (delta) => deltas.push(delta.type),
    });
    expect(answer).toMatchObject({
      finishReason: 'tool-calls',
      toolCalls: [{ name: 'get_weather', arguments: { city: 'Oslo' } }],
    });
    expect(deltas).toEqual(['tool-call', 'tool-arguments']);
  });
});
