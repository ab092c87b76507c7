import { join } from 'node:path';
import { readJson, readText, validate } from '@daa/io';
import type { DataSource, Message, Price, RecordedQuestion } from '@daa/spec';
import { messageSchema } from '@daa/spec/files';
import { parse } from 'csv-parse/sync';
import { z } from 'zod';
import { pricedAnswer, promptTokensOf } from './estimated.ts';

const EXAMS = 'aqua-rat logiqa-en lsat-ar lsat-lr lsat-rc sat-en sat-math arc-challenge hella-swag med-mcqa'.split(' ');

const PRICES: Record<string, Price> = {
  'claude-3-opus-20240229': { input: 15, output: 75 },
  'cohere-command-r-plus': { input: 3, output: 15 },
  'gemini-1.0-pro': { input: 0.5, output: 1.5 },
  'gemini-1.5-pro-preview-0409': { input: 7, output: 21 },
  'gpt-35-turbo': { input: 1.5, output: 2 },
  'gpt-4': { input: 30, output: 60 },
  'llama-2-70b-chat': { input: 1.54, output: 1.77 },
  'llama-2-7b-chat': { input: 0.52, output: 0.67 },
  'mistral-large': { input: 8, output: 24 },
};

const PROBLEMS = Array.from({ length: 100 }, (_, index) => index + 1);

const count = z.coerce.number();
const rowsSchema = z.array(
  z.object({
    problem_id: count,
    response: z.string(),
    correct_answer: z.string(),
    score: count,
    input_tokens: count,
    output_tokens: count,
  }),
);

const resultsPath = (model: string, exam: string): string => `data/details/${model} - baseline - ${exam}-100.csv`;

/** Every model was asked the same, so one model's dialogs give the prompts. */
const dialogPath = (exam: string, problem: number): string =>
  `data/dialogs/gpt-4 - baseline - ${exam}-100/Problem ${problem}.json`;

export const source: DataSource = {
  name: 'exams',
  repository: 'matthewrenze/self-reflection',
  commit: '2d7e39ec006ec805ad2ee89b75f7f213ff4a51aa',
  licence: 'BSD-2-Clause (the answers); the questions are from ARC, AGIEval, HellaSwag and MedMCQA',
  files: [],
  batch: {
    paths: EXAMS.flatMap((exam) => [
      ...PROBLEMS.map((problem) => dialogPath(exam, problem)),
      ...Object.keys(PRICES).map((model) => resultsPath(model, exam)),
    ]),
    sha256: 'c6537aa1892187ed7a74277d69207c5e3c508e1bc6b513e230684465ef6e899b',
  },
};

async function readPrompt(path: string): Promise<Message[]> {
  const dialog = await readJson(path, z.array(messageSchema));
  return dialog.slice(0, dialog.findLastIndex(({ role }) => role === 'user') + 1);
}

export async function convert(folder: string): Promise<RecordedQuestion[]> {
  const questions = new Map<string, RecordedQuestion>();
  for (const exam of EXAMS) {
    for (const [model, price] of Object.entries(PRICES)) {
      const path = join(folder, resultsPath(model, exam));
      for (const row of validate(rowsSchema, parse(await readText(path), { columns: true }), path)) {
        const id = `mcqa-${exam}-${row.problem_id}`;
        const messages =
          questions.get(id)?.messages ?? (await readPrompt(join(folder, dialogPath(exam, row.problem_id))));
        const question = questions.get(id) ?? { id, messages, expected: row.correct_answer, tags: [exam], answers: {} };
        question.answers[model] = pricedAnswer(price, {
          text: row.response,
          correct: row.score === 1,
          inputTokens: row.input_tokens || promptTokensOf(messages),
          outputTokens: row.output_tokens || undefined,
        });
        questions.set(id, question);
      }
    }
  }
  return [...questions.values()];
}
