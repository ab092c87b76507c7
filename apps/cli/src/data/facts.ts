import { join } from 'node:path';
import { readJson } from '@daa/io';
import type { DataSource, Message, RecordedQuestion } from '@daa/spec';
import { z } from 'zod';
import { pricedAnswer, promptTokensOf } from './estimated.ts';

const PATH = 'EVOUNA/NQ.json';

/** By upstream's name for each. The prices of the last two are assumed. Bing Chat has none, and is left out. */
const MODELS = {
  gpt4: { name: 'gpt-4', price: { input: 30, output: 60 } },
  chatgpt: { name: 'gpt-3.5-turbo', price: { input: 1.5, output: 2 } },
  gpt35: { name: 'text-davinci-003', price: { input: 20, output: 20 } },
  fid: { name: 'fid', price: { input: 0.1, output: 0.1 } },
};

const rowsSchema = z.array(
  z.looseObject({ question: z.string(), golden_answer: z.string().nullable(), improper: z.boolean() }),
);

export const source: DataSource = {
  name: 'facts',
  repository: 'wangcunxiang/QA-Eval',
  commit: '90007d39d4ef0720984f80d56a586c66d6241e70',
  licence: "Apache-2.0 (the answers and people's grades); CC-BY-SA-3.0 (the questions, from Natural Questions)",
  files: [{ path: PATH, sha256: '617c7fd95fe4177f39e2304c943cc0abbdbf539bc8a4fb61aeaef255bed503a1' }],
};

/** Keeps the questions that upstream found proper, and for which every model has a graded answer. */
export async function convert(folder: string): Promise<RecordedQuestion[]> {
  return (await readJson(join(folder, PATH), rowsSchema)).flatMap((row, index) => {
    if (row.improper) return [];
    const messages: Message[] = [{ role: 'user', content: row.question }];
    const answers: RecordedQuestion['answers'] = {};
    for (const [key, { name, price }] of Object.entries(MODELS)) {
      const [text, correct] = [row[`answer_${key}`], row[`judge_${key}`]];
      if (typeof text !== 'string' || typeof correct !== 'boolean') return [];
      answers[name] = pricedAnswer(price, { text, correct, inputTokens: promptTokensOf(messages) });
    }
    return {
      id: `natural-questions-${index}`,
      messages,
      expected: row.golden_answer ?? undefined,
      tags: ['natural-questions'],
      answers,
    };
  });
}
