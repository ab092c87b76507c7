import { describe, expect, it } from 'vitest';
import {
  codingAgentTools,
  comparabilityNote,
  concludesWith,
  createDiversity,
  diversityWith,
  givesExpected,
  inferAnswerFormat,
} from '../src/index.ts';

const messages = [{ role: 'user', content: 'Look at this.' }];
const text = (text) => ({ text, toolCalls: [] });
const calls = (...list) => ({ text: '', toolCalls: list.map(([name, input]) => ({ name, arguments: input })) });
function agree(options, first, second, request = {}) {
  const diversity = createDiversity(options);
  const [a, b] = [first, second].map((reply) => diversity.read(reply, { messages, ...request }));
  return diversity.compare(a, b) === 'same';
}

describe('tool settings', () => {
  const settings = { tools: codingAgentTools };
  const [a, b, run] = [
    ['Read', { file_path: 'a' }],
    ['Read', { file_path: 'b' }],
    ['Bash', { command: 'make' }],
  ];

  it('free the order only when every call reads', () => {
    expect(agree(settings, calls(a, b), calls(b, a))).toBe(true);
    expect(agree({}, calls(a, b), calls(b, a))).toBe(false);
    expect(agree(settings, calls(a, run), calls(run, a))).toBe(false);
    const tools = [{ type: 'function', function: { name: 'Read' }, annotations: { readOnlyHint: true } }];
    expect(agree({}, calls(a, b), calls(b, a), { tools })).toBe(true);
  });

  it('drop only the ignored arguments', () => {
    const bash = (command, description) => calls(['Bash', { command, description }]);
    expect(agree(settings, bash('ls', 'List'), bash('ls', 'Show files'))).toBe(true);
    expect(agree(settings, bash('ls', 'List'), bash('rm', 'List'))).toBe(false);
    const todo = (activeForm) => calls(['TodoWrite', { todos: [{ content: 'Test', activeForm }] }]);
    expect(agree(settings, todo('Testing'), todo('Running tests'))).toBe(true);
  });
});

describe('an answer format', () => {
  it.each([
    [{ labels: ['spam', 'ham'] }, 'It sells pills.\n**Label:** Spam.', 'spam', true],
    [{ labels: ['spam', 'ham'] }, 'Not spam', 'spam', false],
    [{ labels: ['spam', 'ham'] }, 'spam\nOn second thoughts:\nham', 'spam', false],
    [{ fields: ['order.id'] }, '{"order": {"id": 1, "note": "a"}}', 'Here:\n{"order": {"id": 1}, "x": 2}', true],
    [{ fields: ['id'] }, '{"id": 1}\n{"id": 2}', '{"id": 1}\n{"id": 3}', false],
    [{ fields: ['id'] }, '{"name": "a"}', '{"name": "b"}', false],
    [{ before: 'Urteil:' }, 'Werbung.\nUrteil: Spam', 'Pillen.\nUrteil: Spam', true],
    [{ before: '[[', after: ']]' }, 'Good.\n[[A]]', 'Bad.\n[[B]]', false],
  ])('%j: %j and %j agree is %s', (answerFormat, first, second, expected) => {
    expect(agree({ answerFormat }, text(first), text(second))).toBe(expected);
  });

  it("comes from the request's schema", () => {
    const properties = { reasoning: { type: 'string' }, label: { enum: ['a', 'b'] }, note: { type: 'string' } };
    const request = { responseFormat: { schema: { type: 'object', properties } } };
    const reply = (reasoning, note) => text(JSON.stringify({ reasoning, label: 'a', note }));
    expect(agree({}, reply('One way', 'x'), reply('Another', 'x'), request)).toBe(true);
    expect(agree({}, reply('One way', 'x'), reply('One way', 'y'), request)).toBe(false);
    expect(agree({}, text('"spam"'), text('Spam'), { responseFormat: { schema: { enum: ['spam'] } } })).toBe(true);
  });

  it('is refused when it says nothing, or two things', () => {
    for (const answerFormat of [{}, { fields: ['a'], labels: ['b'] }, { labels: 'spam' }])
      expect(() => createDiversity({ answerFormat })).toThrow('answerFormat');
  });
});

it('the id follows every setting, however it was given', () => {
  const tools = { Read: { readOnly: true } };
  const settings = [{}, { tools }, { tools: { Read: { ignore: ['a'] } } }, { answerFormat: { labels: ['a'] } }];
  expect(new Set(settings.map((options) => createDiversity(options).id)).size).toBe(settings.length);
  expect(diversityWith({ diversity: createDiversity(), tools }).id).toBe(createDiversity({ tools }).id);
  expect(() => diversityWith({ diversity: { ...createDiversity() }, tools })).toThrow('your own');
});

describe('a recording', () => {
  const diversity = createDiversity();
  const working = (model) => `As model ${model} sees it, this one takes a few steps of thought to settle.`;
  const recording = (ending, graded = true) =>
    Array.from({ length: 30 }, (_, id) => ({
      id: String(id),
      messages,
      answers: Object.fromEntries(
        [0, 1, 2].map((model) => [
          model,
          { text: `${working(model)}\n${ending(id + Number(model === 2))}`, correct: graded ? model < 2 : undefined },
        ]),
      ),
    }));

  it('shows its format, as plain data', () => {
    expect(
      inferAnswerFormat(
        recording((n) => `Ergebnis: ${n}`),
        diversity,
      ),
    ).toEqual({ before: 'Ergebnis:' });
    const format = inferAnswerFormat(
      recording((n) => `\\boxed{${n}}`, false),
      diversity,
    );
    const following = diversity.withFormat(JSON.parse(JSON.stringify(format)));
    expect(following.read(text(`${working(0)}\n\\boxed{\\frac{1}{3}}`), { messages }).value).toBe('\\frac{1}{3}');
  });

  it('does not pass off a signature as an answer', () => {
    for (const graded of [true, false])
      expect(
        inferAnswerFormat(
          recording(() => 'Team: Support', graded),
          diversity,
        ),
      ).toBeUndefined();
  });

  it('is said to be beyond comparison, with an example and the remedy', () => {
    const readings = [working(0), working(1), '4'].map((reply) => diversity.read(text(reply)));
    expect(comparabilityNote(readings)).toMatch(/67% .*As model 0.*answerFormat/);
    expect(comparabilityNote(readings.slice(1))).toBeUndefined();
  });
});

describe('grading against a label', () => {
  it.each([
    ['Nine are sold at two each, all told. The answer is 18 eggs.', '18', true],
    ['{"analysis": "It is on the Seine", "answer": "paris"}', 'Paris', true],
    ['18', '$18', true],
    ['We can seat them in $\\boxed{n+1}$ ways.', 'n+1', true],
    ['\\boxed{18} million', '18', false],
    ['18 kg', '18 lb', false],
    ['18 million', '18', false],
    ['Not 18', '18', false],
  ])('%j for %j is %s', (reply, label, expected) => {
    const request = { messages: [{ role: 'user', content: 'Solve it. You may use \\boxed{}.' }] };
    const reading = createDiversity().read(text(reply), request);
    expect(givesExpected({ reply: text(reply), reading, request }, label)).toBe(expected);
  });

  it('finds the number that a reply concludes with', () => {
    expect(concludesWith('She has 4 bags. Ann has 4 × 5 = 20 apples.', '20')).toBe(true);
    expect(concludesWith('She had 20. Now she has 15.', '20')).toBe(false);
  });
});
