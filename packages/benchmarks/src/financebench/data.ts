import { join } from 'node:path';
import { z } from 'zod';
import { indexCases, type Cases } from '../shared/cases.ts';
import { readRows } from '../shared/files.ts';

const questionSchema = z
  .object({
    financebench_id: z.string(),
    doc_name: z.string().regex(/^[^/\\]+$/, 'must not be a path'),
    question_type: z.string(),
    question: z.string(),
    answer: z.string(),
    evidence: z.array(z.object({ evidence_text_full_page: z.string() })),
  })
  .transform((row) => ({
    id: row.financebench_id,
    filing: row.doc_name,
    kind: row.question_type,
    question: row.question,
    answer: row.answer,
    evidencePages: [...new Set(row.evidence.map((evidence) => evidence.evidence_text_full_page))],
  }));

export type FinanceQuestion = z.output<typeof questionSchema>;

export async function readFinanceQuestions(folder: string): Promise<Cases<FinanceQuestion>> {
  const path = join(folder, 'data', 'financebench_open_source.jsonl');
  return indexCases(path, await readRows(path, questionSchema));
}
