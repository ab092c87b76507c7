import { writeJsonLines } from '@daa/io';
import { formatPercent } from '@daa/report';
import { policyFrom } from '@daa/router';
import type { RecordedQuestion } from '@daa/spec';
import { evaluatePolicy, streamRecording, trainPolicy } from '@daa/training';
import { print, table, withProgress } from '../../output.ts';
import { describeStream } from '../eval/stream.ts';
import type { DemoFlags } from './define.ts';
import { PREMIUM, simulateRecording } from './simulate.ts';

const TRAINING_SHARE = 0.7;
const REQUESTS_PER_QUESTION = 7;

export async function demo(flags: DemoFlags): Promise<void> {
  const { seed } = flags;
  const questions = simulateRecording(flags.questions, seed);
  if (flags.save) await writeJsonLines(flags.save, questions);
  const requests = REQUESTS_PER_QUESTION * questions.length;
  const stream = await withProgress('Serving', (onProgress) =>
    streamRecording(questions, { premium: PREMIUM, requests, train: false, seed, onProgress }),
  );

  const seen = questions.slice(0, Math.round(questions.length * TRAINING_SHARE));
  const unseen = questions.slice(seen.length);
  const training = await withProgress('Training', (onProgress) =>
    trainPolicy(seen, { premium: PREMIUM, seed, onProgress }),
  );
  const trained = await evaluatePolicy(unseen, { policy: policyFrom(training.policy), seed });
  const methods = [
    ...Object.keys(questions[0]!.answers).map((model) => aloneOn(unseen, model)),
    { name: 'DAA, trained', accuracy: trained.accuracy, costUsd: trained.costUsd },
  ];

  const counts = { training: seen.length, unseen: unseen.length };
  print(flags, { data: 'simulated', stream, questions: counts, status: training.status, methods }, () =>
    [
      `Data: SIMULATED. Four made-up models answer ${questions.length} arithmetic questions, so these figures say nothing of real models.`,
      "With no training, DAA audits its cheap answers against the premium model's, and has the differences graded. The bill falls as the evidence comes in.",
      describeStream({ ...stream, notes: [] }),
      `A policy that is trained on a recording starts further down. ${training.note}`,
      table(
        [`On ${unseen.length} unseen questions`, 'Accuracy', 'Cost, before audits'],
        methods.map(({ name, accuracy, costUsd }) => [
          name,
          formatPercent(accuracy),
          formatPercent(costUsd / trained.premium.costUsd),
        ]),
      ),
      "For real models' answers: daa data get gsm8k. For your own logs: daa init, then daa assess.",
    ].join('\n\n'),
  );
}

function aloneOn(
  questions: readonly RecordedQuestion[],
  model: string,
): { name: string; accuracy: number; costUsd: number } {
  const answers = questions.map((question) => question.answers[model]!);
  return {
    name: `${model} alone`,
    accuracy: answers.filter((answer) => answer.correct).length / answers.length,
    costUsd: answers.reduce((sum, answer) => sum + answer.costUsd, 0) / answers.length,
  };
}
