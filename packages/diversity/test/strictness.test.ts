import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { createDiversity } from '../src/index.ts';

const diversity = createDiversity();
function agree({ prompt, a, b, tools }) {
  const request = { messages: [{ role: 'user', content: prompt }], tools };
  const read = (reply) => diversity.read(typeof reply === 'string' ? { text: reply, toolCalls: [] } : reply, request);
  return diversity.compare(read(a), read(b)) === 'same';
}

describe('the model-labelled pairs', () => {
  const lines = readFileSync(new URL('answer-pairs.jsonl', import.meta.url), 'utf8')
    .trim()
    .split('\n');
  const pairs = lines.map((line) => JSON.parse(line));

  it('never agree when they differ', () => {
    expect(pairs.filter((pair) => !pair.same && agree(pair))).toEqual([]);
  });

  it('mostly agree when they match', () => {
    const matching = pairs.filter((pair) => pair.same);
    expect(matching.filter(agree).length / matching.length).toBeGreaterThan(0.75);
  });
});

const BOXED = 'How did the profit change? Put it in \\boxed{}.';
const TAGGED = 'What is the dose? Reply in <answer></answer> tags.';
const LINE = 'Is it safe? End with a line "Answer: <yes or no>".';
const JSON_FORM = 'Reply as {"reasoning": "...", "answer": "..."}.';
const ACTION = `Pick one. Use the format 'Action: Answer("[choice]")'.`;

it.each([
  ['How much did it move?', 'Up 3%', '3%'],
  ['How much did it move?', '3% lower', '3%'],
  ['How much is the balance?', '200 DR', '200'],
  ['How much is the balance?', '$200 overdrawn', '$200'],
  ['How much is the rent?', '$900 a week', '$900'],
  ['How much is the revenue?', '$5m', '$5'],
  ['How much is the revenue?', '5 crore', '5'],
  ['How many dozen eggs are there?', '3 eggs', '3 dozen'],
  ['It takes 120 minutes. How many hours is that?', '2 minutes', '2'],
  ['A pen is $2. How much is the tax, in cents?', '$8', '8'],
  ['What is 5 kg in pounds?', '11 kg', '11'],
  ['What percent passed?', '0.5', '0.5%'],
  ['Who owns it?', '/Users/Ann', '/users/ann'],
  ['What is the value of the version field?', '1.10', '1.1'],
  ['Which is it?', 'Option A is wrong, so the answer is 5', 'Option B is wrong, so the answer is 5'],
  [BOXED, 'x <= \\boxed{3}', 'x >= \\boxed{3}'],
  [BOXED, 'x^2 = \\boxed{9}', 'x = \\boxed{9}'],
  [BOXED, 'At most:\n\\[\\boxed{5}\\]', 'At least:\n\\[\\boxed{5}\\]'],
  ['Find x and y. Use \\boxed{}.', 'x = 2\ny = \\boxed{3}', 'x = 7\ny = \\boxed{3}'],
  ['Give "result" and "explanation".', '{"result":"ill","explanation":"flu"}', '{"result":"ill","explanation":"gout"}'],
  ['Give "name" and "thinking".', '{"name":"a","thinking":true}', '{"name":"a","thinking":false}'],
  ['Reply as JSON with an "answer" field.', '{"answer":"ok"}\nDo not ship.', '{"answer":"ok"}\nShip.'],
  ['How fast is it?', '5 m/s', '5 m'],
  ['How warm is it?', '20 °C', '20°'],
  ['How much does it hold?', '5 Mb', '5 MB'],
  ['What section covers it?', '2.10', '2.1'],
  ['When is it due?', '1/2', '0.5'],
  ['When is it due?', '12 am', '12:00'],
  ['What is the part number?', '1E5', '100000'],
  ['Which numbers come next?', '1, 200', '1,200'],
  ['Which branch is it on?', 'Main', 'main'],
  ['Which column is the key?', 'Id', 'id'],
  ['Quanto custa?', '1.500', '1,5'],
  ['Wie viel?', '5 Billion', '5 billion'],
  ['What is the total? Answer in French.', '2,500', '2500'],
  ['いくらですか', '5億', '5'],
  ['Should I sign?', 'Yes?', 'Yes'],
  ['What is 5 factorial?', '5!', '5'],
  ['What is 6 x 7?', 'The answer is 48, some say.', 'The answer is 48.'],
  ['What is 6 x 7?', '<answer>48</answer> Nein, 42.', '<answer>48</answer>'],
  ['Who owes what?', 'Ann owes it. The answer is 5.', 'Bob owes it. The answer is 5.'],
  [BOXED, 'It rose by \\boxed{5}%.', 'It fell by \\boxed{5}%.'],
  [BOXED, 'The loss is \\boxed{5}.', 'The gain is \\boxed{5}.'],
  [BOXED, 'The profit is not \\boxed{5}.', 'The profit is \\boxed{5}.'],
  [BOXED, '$x > \\boxed{5}$', '$x < \\boxed{5}$'],
  [BOXED, '$\\boxed{5}\\pi$', '$\\boxed{5}$'],
  [BOXED, '\\boxed{5}\nNo, espera: son 6.', '\\boxed{5}'],
  [BOXED, 'x = 2, y = \\boxed{3}', 'x = 7, y = \\boxed{3}'],
  [BOXED, '\\boxed{2} and \\boxed{3}', '\\boxed{1} and \\boxed{3}'],
  [TAGGED, '<answer>5</answer> mg', '<answer>5</answer> g'],
  [TAGGED, 'Never more than <answer>5</answer>', 'At least <answer>5</answer>'],
  [LINE, 'Answer: yes\nBut only with food.', 'Answer: yes'],
  [LINE, 'I doubt the answer is yes', 'Answer: yes'],
  [ACTION, 'Action: Answer("B")', 'B'],
  [JSON_FORM, '{"answer": "ok", "confidence": 0.1}', '{"answer": "ok", "confidence": 0.9}'],
  [JSON_FORM, '{"answer": 1}\n{"answer": 2}', '{"answer": 1}\n{"answer": 3}'],
  ['Reply in JSON with result and steps.', '{"result":"ok","steps":["cut"]}', '{"result":"ok","steps":["glue"]}'],
  ['Reply in JSON.', '{"answer":"no","explanation":"Too young"}', '{"answer":"no","explanation":"Too old"}'],
  ['Reply in JSON.', 'Do not use this:\n{"answer":1}', '{"answer":1}'],
  ['Use this format:\nName: <name>\nAge: <age>', 'Name: Ann\nAge: 5', 'Name: Bob\nAge: 5'],
  ['Put them in <dose> tags and <days> tags.', '<dose>1</dose><days>5</days>', '<dose>2</dose><days>5</days>'],
  ['Is this right?\nName: [redacted]', 'No.\nName: Ann', 'Yes.\nName: Ann'],
])('to %j, %j and %j differ', (prompt, a, b) => {
  expect(agree({ prompt, a, b })).toBe(false);
});

it.each([
  ['How many eggs are left?', '18 eggs', '18'],
  ['Pens are $6. How much are three?', '$18.00', '18'],
  [BOXED, 'It was 2.\nThus, the final answer is:\n\\[\n\\boxed{5}\n\\]', '\\boxed{5}'],
  ['What percentage passed?', '40%', '40'],
  ['Who wrote it?', 'Jane Austen.', 'jane austen'],
  ['When is it?', '4 March 2025', '2025-03-04'],
  [BOXED, 'It was 2, then 7.\nTherefore, the profit change is $\\boxed{5}$.', '\\[\n7 - 2 = \\boxed{5}\n\\]'],
  [BOXED, 'The final answer is \\(\\boxed{\\frac{1}{2}}\\).', '\\boxed{0.5}'],
  [TAGGED, 'Half of ten.\n<answer>5 mg</answer>', '<answer>5</answer> milligrams'],
  [LINE, 'It is well studied.\n**Answer:** Yes', 'Given all this, the answer is yes.\nAnswer: yes'],
  [ACTION, 'Thought: Mars.\nAction: Answer("B")', 'It is red.\nAction: Answer("B")\nI hope that helps.'],
  [JSON_FORM, 'Here it is:\n```json\n{"reasoning": "a", "answer": "4"}\n```', '{"reasoning": "b", "answer": 4}'],
  ['Finish with "the answer is (X)".', 'Mars is red, so the answer is (B).', 'It is Mars. The answer is B'],
  ['Give the result on the last line as:\n#### <number>', '2 + 2\n#### 4', 'Twice two.\n#### 4'],
  [
    'Reply in this format:\nVerdict: [label]\nReason: [why]',
    'Verdict: spam\nReason: pills',
    'Verdict: spam\nReason: ads',
  ],
  ['Rate it in the format "Rating: [[N]]".', 'Good.\nRating: [[8]]', 'Fine work.\nRating: [[8]]'],
  ['Put your choice in <label> tags.', 'It sells pills.\n<label>spam</label>', '<label>spam</label>'],
  [
    'Write a function. Mark it with ===START=== and ===END===.',
    'Here:\n===START===\nf()\ng()\n===END===\nDone.',
    '===START===\nf()\ng()\n===END===',
  ],
])('to %j, %j and %j agree', (prompt, a, b) => {
  expect(agree({ prompt, a, b })).toBe(true);
});
