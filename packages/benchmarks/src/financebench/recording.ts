import { join } from 'node:path';
import { costOf, estimateTextTokens, usageOf } from '@daa/spec';
import type { Price, RecordedAnswer, RecordedQuestion } from '@daa/spec';
import { z } from 'zod';
import { listFiles, readRows } from '../shared/files.ts';
import { readFinanceQuestions, type FinanceQuestion } from './data.ts';
import { CHUNK_CHARACTERS, CHUNKS_RETRIEVED } from './retrieval.ts';

// No token counts were published, so every cost here is an estimate. Prices are list prices of November 2023.
const PRICES = {
  'gpt-4': { input: 30, output: 60 },
  'gpt-4-1106-preview': { input: 10, output: 30 },
  'claude-2': { input: 8, output: 24 },
  llama2: { input: 0.65, output: 2.75 },
} satisfies Record<string, Price>;

/** Assumed lengths of whole filings. The authors cut annual reports to fit a context of about 100,000 tokens. */
const FILING_TOKENS = { annual: 95_000, quarterly: 50_000, other: 15_000 };

const resultSchema = z.object({
  financebench_id: z.string(),
  model_name: z.enum(Object.keys(PRICES) as (keyof typeof PRICES)[]),
  eval_mode: z.string(),
  model_answer: z.coerce.string(),
  label: z.enum(['Correct Answer', 'Incorrect Answer', 'Refusal']),
});

function contextTokens({ filing, evidencePages }: FinanceQuestion, mode: string): number {
  if (mode.startsWith('oracle')) return estimateTextTokens(evidencePages.join('\n\n'));
  if (mode.endsWith('Store')) return CHUNKS_RETRIEVED * estimateTextTokens(' '.repeat(CHUNK_CHARACTERS));
  if (!mode.startsWith('inContext')) return 0;
  if (filing.includes('10K')) return FILING_TOKENS.annual;
  return filing.includes('10Q') ? FILING_TOKENS.quarterly : FILING_TOKENS.other;
}

/**
 * The answers that FinanceBench's authors published and graded, as a recording with estimated costs.
 * Each pairing of a model and a mode is one model, such as `llama2_singleStore`.
 */
export async function financeBenchRecording(folder: string): Promise<RecordedQuestion[]> {
  const questions = await readFinanceQuestions(folder);
  const answers = new Map(questions.ids.map((id) => [id, Object.create(null) as Record<string, RecordedAnswer>]));
  for (const path of await listFiles(join(folder, 'results'), /\.jsonl$/)) {
    for (const row of await readRows(path, resultSchema)) {
      const question = questions.get(row.financebench_id);
      const inputTokens = estimateTextTokens(question.question) + contextTokens(question, row.eval_mode);
      const outputTokens = estimateTextTokens(row.model_answer);
      answers.get(question.id)![`${row.model_name}_${row.eval_mode}`] = {
        text: row.model_answer,
        correct: row.label === 'Correct Answer',
        inputTokens,
        outputTokens,
        costUsd: costOf(PRICES[row.model_name], usageOf({ input: inputTokens, output: outputTokens })),
      };
    }
  }
  return questions.ids.map((id) => {
    const { question, answer, kind } = questions.get(id);
    return {
      id,
      messages: [{ role: 'user', content: question }],
      expected: answer,
      tags: [kind],
      answers: answers.get(id)!,
    };
  });
}
