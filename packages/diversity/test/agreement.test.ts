import { describe, expect, it } from 'vitest';
import { createDiversity } from '../src/index.ts';

const diversity = createDiversity();
const read = (text, prompt?) =>
  diversity.read({ text, toolCalls: [] }, prompt && { messages: [{ role: 'user', content: prompt }] });
const compare = (first, second, prompt?) => diversity.compare(read(first, prompt), read(second, prompt));

const CODE = 'What does this return?\ndef f(text):\n    return text.strip()';
const CHOICES = 'Which is a planet?\nA) Pluto\nB) Mars\nC) Ceres';
const AMOUNT = 'Ann buys 3 pens at $6 each. How much does she pay?';
const GERMAN = 'Wie hoch war der Umsatz?';
const ESSAY =
  'The committee met on Monday and, after a long debate about the budget, approved the plan for the bridge.';

describe('answers that agree', () => {
  it.each([
    ['{"reasoning": "6 times 7", "answer": "42"}', '```json\n{"answer": 42.0, "reasoning": "By doubling 21"}\n```'],
    ['{"reasoning": "One\ntwo", "answer": "42"}', '42'],
    ['{"reasoning": "He said "no" twice" "answer": "42"', '42'],
    ["{'answer': 'Lima',}", 'Lima'],
    ['Take {\'a\': 1}.\n```json\n{"final_answer": "{}"}\n```', '{}'],
    ['Working.\r\n<answer>\r\n1 2 \r\n3 4\r\n</answer>', '<ANSWER>1 2\n3 4</ANSWER>'],
    ['<think>The answer is 3.</think>\n4', '**Final Answer:** 4'],
    ['$1,200.00', '1200 dollars'],
    ['1.5 million', '1,500,000'],
    ['5 kg', '5 kilograms'],
    ['60 mph', '60 miles per hour'],
    ['20 °C', '20 degrees Celsius'],
    ['−3', '-3'],
    ['Seven', '7'],
    ['YES', 'Yes.'],
    ['Paris.', '**paris**'],
    ['x + 1, y', 'x+1,y'],
    ['{"b": [1, 2.0], "a": null}', '{"a":null,"b":[1,2]}'],
    [ESSAY, `${ESSAY}\n`],
    ["['a', 'b c']", '["a","b c"]', CODE],
    ['{"answer": "\'abc\'"}', '{"answer": "abc"}', CODE],
    ['B) Mars', 'Mars', CHOICES],
    ['The correct option is b.', 'B', CHOICES],
    ['The capital of Peru is Lima.', 'Lima', 'What is the capital of Peru?'],
    ['Lima is the capital of Peru.', 'The capital of Peru is **Lima**.', 'What is the capital of Peru?'],
    ['The answer is USD 5.', '$5'],
    ['Add two and two. The answer is 4.', '4', 'Q: What is 1+2?\nA: The answer is 3.\nQ: What is 2+2?'],
    ['2 + 2 = 4', 'Four', 'What is 2+2?'],
  ])('%j and %j', (first, second, prompt?) => {
    expect(compare(first, second, prompt)).toBe('same');
  });
});

describe('answers that never agree', () => {
  it.each([
    ['5', '-5'],
    ['It weighs $\\boxed{5}$ kg.', 'It weighs $\\boxed{5}$ pounds.'],
    ['x = a + b\nprint("The answer is", x)', 'x = a - b\nprint("The answer is", x)'],
    ['```py\nx = 1\n# the answer is x\n```', '```py\nx = 2\n# the answer is x\n```'],
    ['x = 1\nreturn {"answer": x}', 'x = 2\nreturn {"answer": x}'],
    ['```js\nsave(1,\n{"answer": 1})\n```', '```js\ndrop(1,\n{"answer": 1})\n```'],
    ['Call GET. It gives:\n{"result": "ok"}', 'Call DELETE. It gives:\n{"result": "ok"}'],
    ['5', '5 million'],
    ['5', '5 or more'],
    ['5', '5k'],
    ['2', '2x'],
    ['007', '7'],
    ['3/4', '6/8'],
    ['12345678901234567890', '12345678901234567891'],
    ['{"id": 12345678901234567890}', '{"id": 12345678901234567891}'],
    ['5 kg', '5 lb'],
    ['5 mW', '5 MW'],
    ['5 ms', '5 m'],
    ['$5', '€5'],
    ['$5 per hour', '$5 per day'],
    ['5 am', '5 pm'],
    ['CO', 'Co'],
    ['1 -2', '1-2'],
    ['A. Smith', 'A. Jones'],
    ['It is safe.', 'It is not safe.'],
    ['Alice paid Bob.', 'Bob paid Alice.'],
    ['The answer is: Alice owes Bob $5', 'The answer is: Bob owes Alice $5'],
    ['The answer is not 5.', 'The answer is 5.'],
    ["I don't think the answer is 5.", 'The answer is 5.'],
    ['It cannot be \\boxed{5}.', '\\boxed{5}'],
    ['The answer is yes. Take 20 mg.', 'The answer is yes. Take 200 mg.'],
    ['(a) \\boxed{1} (b) \\boxed{3}', '(a) \\boxed{2} (b) \\boxed{3}'],
    ['1. Answer: 1\n2. Answer: 3', '1. Answer: 2\n2. Answer: 3'],
    ['{"answer": 1}\n{"answer": 3}', '{"answer": 1}\n{"answer": 4}'],
    ['[{"answer": 1}, {"answer": 3}]', '[{"answer": 3}, {"answer": 1}]'],
    ['{"answer": "refund", "amount": 20}', '{"answer": "refund", "amount": 200}'],
    ['{"answer": "refund" "amount": 20}', '{"answer": "refund" "amount": 200}'],
    ['{"answer": "deny", "reason": "fraud"}', '{"answer": "deny", "reason": "expired"}'],
    ['{"answer": 5, "unit": "kg"}', '{"answer": 5, "unit": "lb"}'],
    ['{"city": "Lima", "note": "The answer is 5"}', '{"city": "Quito", "note": "The answer is 5"}'],
    ['```sh\nrm -r / tmp\n```', '```sh\nrm -r /tmp\n```'],
    ['```py\nif a:\n  b()\n  c()\n```', '```py\nif a:\n  b()\nc()\n```'],
    [ESSAY, ESSAY.replace('Monday', 'Friday')],
    ['{"answer": "Abc"}', '{"answer": "abc"}', CODE],
    ['{"answer": "abc "}', '{"answer": "abc"}', CODE],
    ["'2'", '2', CODE],
    ['2.0', '2', CODE],
    ["['a, b']", "['a,b']", CODE],
    ['3.10', '3.1', 'Which Python version added match?'],
    ['The answer is 5 March.', 'The answer is April 5.'],
    ['The answer is EUR 5.', '$5'],
    ['The answer is CAD $5.', 'US$5'],
    ['5 bn', '5'],
    ['The answer is a loss of $5.', '$5'],
    ['5 Millionen', '5', GERMAN],
    ['1.200', '1.2', GERMAN],
    ['{"answer": "nicht 5"}', '{"answer": "5"}', GERMAN],
    ['\\boxed{5}\nWait, I forgot the tax. It comes to 6.', '\\boxed{5}'],
    ['{"answer": 5}\nActually, it is 6.', '{"answer": 5}'],
    ['<answer>5</answer> Oops, I meant 6.', '<answer>5</answer>'],
    [
      'Alice won the race, by \\boxed{5} points.',
      'Bob won the race, by \\boxed{5} points.',
      'Who won, and by how much?',
    ],
    ['(a) It is 4. (b) The answer is 7.', '(a) It is 5. (b) The answer is 7.', '(a) Find x. (b) Find y.'],
    [
      '```py\nsum(a)\n```\nThe answer is 6.',
      '```py\nprod(a)\n```\nThe answer is 6.',
      'Write a program that adds 1, 2, 3.',
    ],
    [
      'Dear Jo, we refund $20.\nAnswer: yes',
      'Dear Jo, we refund $200.\nAnswer: yes',
      'Draft a reply. Is a refund due?',
    ],
    ['Jo, $20.\nAnswer: yes', 'Jo, $200.\nAnswer: yes', 'Draft a reply. Is a refund due?'],
    ['```py\nsum(a)\n```\nAnswer: done', '```py\nprod(a)\n```\nAnswer: done', 'I need a function for totals.'],
    ['Jo, $20. <answer>yes</answer>', 'Jo, $200. <answer>yes</answer>', 'Write an email, then <answer>yes</answer>.'],
    ['B) Ceres', 'B) Mars', CHOICES],
    ['That is 3 times 6. So Ann pays $18.', 'That is 3 times 6. So Ann earns $18.', AMOUNT],
    ['\\boxed{4}', '<answer>4</answer>', 'Add 2 and 2. Reply as <answer>sum</answer>.'],
  ])('%j and %j', (first, second, prompt?) => {
    expect(compare(first, second, prompt)).not.toBe('same');
  });

  it('tells a difference from prose that cannot be compared', () => {
    expect(compare('4', '5')).toBe('different');
    expect(compare(ESSAY, ESSAY.replace('approved', 'passed'))).toBe('unknown');
    expect(read(' \n').kind).toBe('empty');
  });
});

describe('a custom extractor', () => {
  const custom = createDiversity({ extract: (text) => /VERDICT=(\w+)/.exec(text)?.[1] });

  it('comes first, and leaves other replies to the general rules', () => {
    expect(custom.read({ text: 'The answer is 1. VERDICT=spam', toolCalls: [] }).value).toBe('spam');
    expect(custom.read({ text: '<answer>1</answer>', toolCalls: [] }).value).toBe('1');
  });

  it('may be async, and then never leaves a rejection unhandled', async () => {
    const reply = { text: 'Pills for sale', toolCalls: [] };
    expect((await createDiversity({ extract: async () => 'spam' }).readAsync(reply)).value).toBe('spam');
    const failing = createDiversity({ extract: () => Promise.reject(new Error('down')) });
    await expect(failing.readAsync(reply)).rejects.toThrow('down');
    expect(() => failing.read(reply)).toThrow('readAsync');
  });

  it('changes the id that policies pin', () => {
    const ids = [diversity, custom, createDiversity({ extract: (text) => text })].map(({ id }) => id);
    expect(new Set(ids).size).toBe(3);
  });
});

describe('tool calls', () => {
  const properties = {
    city: { type: 'string' },
    days: { type: 'integer', default: 1 },
    unit: { type: 'string', description: "The scale. Default is 'celsius'." },
    limit: { type: 'integer', description: 'Default is 10 for guests.' },
    hours: { type: 'array', items: { type: 'number' } },
  };
  const request = {
    messages: [],
    tools: [{ type: 'function', function: { name: 'weather', parameters: { type: 'object', properties } } }],
  };
  const calls = (...inputs) =>
    diversity.read({ text: '', toolCalls: inputs.map((input) => ({ name: 'weather', arguments: input })) }, request);

  it.each([
    [[{ city: 'Lima', days: 2 }], ['{"days": 2.0, "city": "Lima"}'], 'same'],
    [[{ city: 'Lima', days: 1, unit: 'celsius' }], [{ city: 'Lima' }], 'same'],
    [[{ hours: ['1.50'] }], [{ hours: [1.5] }], 'same'],
    [[{ city: 'Lima' }, { city: 'Oslo' }], [{ city: 'Oslo' }, { city: 'Lima' }], 'different'],
    [[{ city: 'Lima' }, { city: 'Lima' }], [{ city: 'Lima' }], 'different'],
    [[{ city: 'Lima' }], [{ city: 'lima' }], 'different'],
    [[{ city: '1' }], [{ city: 1 }], 'different'],
    [[{ city: null }], [{}], 'different'],
    [[{ days: 2 }], [{}], 'different'],
    [[{ limit: 10 }], [{}], 'different'],
    [[{ hours: [1, 2] }], [{ hours: [2, 1] }], 'different'],
    [['{"__proto__": 1}'], ['{"__proto__": 2}'], 'different'],
  ])('%j and %j are %s', (first, second, agreement) => {
    expect(diversity.compare(calls(...first), calls(...second))).toBe(agreement);
  });

  it('differ from any text', () => {
    expect(diversity.compare(calls({}), read(ESSAY))).toBe('different');
  });
});
