import { join } from 'node:path';
import { readJson } from '@daa/io';
import type { DataSource, RecordedQuestion } from '@daa/spec';
import { z } from 'zod';
import { pricedAnswer, promptTokensOf } from './estimated.ts';
import { gradeZeroEval } from './zeroeval-grade.ts';
import { ZEROEVAL_MODELS, type ZeroEvalSet } from './zeroeval-models.ts';

const resultsSchema = z.array(
  z.object({ id: z.string(), chat_history: z.tuple([z.string()]), output: z.tuple([z.string()]), answer: z.string() }),
);

function resultsPath(set: ZeroEvalSet, { name, file = name }: { name: string; file?: string }): string {
  return `result_dirs/${set}/${file}.json`;
}

export function zeroEvalSource(name: string, set: ZeroEvalSet): DataSource {
  return {
    name,
    repository: 'WildEval/ZeroEval',
    commit: '8c1485edf12c6efb5f69135a562927c5ad484059',
    licence: 'Apache-2.0 (the answers, by ZeroEval); MIT (the questions)',
    files: ZEROEVAL_MODELS.map((model) => ({ path: resultsPath(set, model), sha256: model.sha256[set] })),
  };
}

export async function zeroEvalRecording(folder: string, set: ZeroEvalSet): Promise<RecordedQuestion[]> {
  const questions = new Map<string, RecordedQuestion>();
  for (const model of ZEROEVAL_MODELS) {
    for (const row of await readJson(join(folder, resultsPath(set, model)), resultsSchema)) {
      const [[prompt], [text]] = [row.chat_history, row.output];
      const expected = set === 'gsm' ? row.answer.replace(/^#+\s*/, '') : row.answer;
      const question = questions.get(row.id) ?? {
        id: `${set}-${questions.size}`,
        messages: [{ role: 'user', content: prompt }],
        expected,
        answers: {},
      };
      question.answers[model.name] = pricedAnswer(model.price, {
        text,
        correct: gradeZeroEval(set, text, expected),
        inputTokens: promptTokensOf(question.messages),
      });
      questions.set(row.id, question);
    }
  }
  return [...questions.values()];
}
