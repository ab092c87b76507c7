import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { judgeResponse, type Ask, type Judgement, type Score, type Task, type TaskSource } from '@daa/spec';
import { z } from 'zod';
import { readOptions } from '../shared/cases.ts';
import { readFinanceQuestions, type FinanceQuestion } from './data.ts';
import { isNumericAnswer, scoreNumeric, statesFigure } from './numeric.ts';
import { createPassageFinder } from './retrieval.ts';

/** In finance a wrong figure does more harm than a missing one, and a policy may give up little accuracy. */
const HIGH_STAKES = { rewards: { correct: 1, refused: 0, wrong: -4 }, maxLoss: 0.005 };

const optionShape = {
  split: z.literal('test').default('test'),
  mode: z.enum(['evidence', 'closed-book', 'retrieval']).default('evidence'),
  store: z.enum(['filing', 'filings', 'evidence']).optional(),
};

const INSTRUCTIONS = [
  "Answer the question about a company's financial filings. Show your working briefly.",
  'A wrong answer is worse than none, so say so if you lack the facts.',
  'End with a line of the form "Answer: <your answer>", with the unit of any figure.',
].join('\n');

async function judgeAnswer({ question, answer }: FinanceQuestion, response: string, judge: Ask): Promise<Judgement> {
  if (response.trim() === '') return { correct: false, refused: true };
  if (!isNumericAnswer(answer)) return judgeResponse(judge, { question, reference: answer, response });
  return { correct: scoreNumeric(question, answer, response), refused: !statesFigure(response) };
}

async function scoreAnswer(question: FinanceQuestion, response: string, judge: Ask): Promise<Score> {
  const { correct, refused } = await judgeAnswer(question, response, judge);
  const grade = correct ? 'correct' : refused ? 'refused' : 'wrong';
  return {
    correct: grade === 'correct',
    metrics: {
      refused: Number(grade === 'refused'),
      highStakesReward: HIGH_STAKES.rewards[grade],
      ...(isNumericAnswer(question.answer)
        ? { numericAccuracy: Number(correct) }
        : { unjudged: Number(correct === undefined) }),
    },
  };
}

export async function loadFinanceBench(source: TaskSource): Promise<Task<string>> {
  const options = readOptions('financebench', optionShape, source);
  const { mode, store = existsSync(join(source.folder, 'pdfs')) ? 'filing' : 'evidence' } = options;
  const questions = await readFinanceQuestions(source.folder);
  const findPassages = createPassageFinder(
    source.folder,
    questions.ids.map((id) => questions.get(id)),
    store,
  );

  async function promptFor(question: FinanceQuestion): Promise<string> {
    if (mode === 'closed-book') return question.question;
    const passages = mode === 'evidence' ? question.evidencePages : await findPassages(question);
    return `<excerpts>\n${passages.join('\n\n')}\n</excerpts>\n\n${question.question}`;
  }

  return {
    name: 'financebench',
    ids: questions.ids,
    settings: { mode, ...(mode === 'retrieval' && { store }) },
    notes: [
      'The authors had people grade the answers. Here a rule grades bare numbers, and a judge model the rest.',
      ...(mode === 'retrieval' && store === 'evidence'
        ? ['Retrieval searched the evidence pages alone, which is easier than searching the filings in pdfs/.']
        : []),
    ],
    maxSteps: 1,
    maxLoss: HIGH_STAKES.maxLoss,
    async start(id) {
      const question = questions.get(id);
      let response = '';
      return {
        request: {
          messages: [
            { role: 'system', content: INSTRUCTIONS },
            { role: 'user', content: await promptFor(question) },
          ],
        },
        step({ text }) {
          response = text;
          return undefined;
        },
        outcome: () => response,
        grade: async ({ text }, judge) => (await scoreAnswer(question, text, judge)).correct,
      };
    },
    score: (id, response, { judge }) => scoreAnswer(questions.get(id), response, judge),
  };
}
