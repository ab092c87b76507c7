import { agreementPolicy } from '@daa/engine';
import { writeJsonLines } from '@daa/io';
import { policyFrom } from '@daa/router';
import { formatPercent } from '@daa/report';
import { textOf, type RecordedQuestion } from '@daa/spec';
import { evaluatePolicy, trainPolicy, type PolicyEvaluation } from '@daa/training';
import { print, table, withProgress } from '../../output.ts';
import type { DemoFlags } from './define.ts';
import { PREMIUM, simulateRecording } from './simulate.ts';

const TRAINING_SHARE = 0.7;
const SHOWN_DECISIONS = 6;

export async function demo(flags: DemoFlags): Promise<void> {
  const { seed } = flags;
  const questions = simulateRecording(flags.questions, seed);
  if (flags.save) await writeJsonLines(flags.save, questions);
  const seen = questions.slice(0, Math.round(questions.length * TRAINING_SHARE));
  const unseen = questions.slice(seen.length);

  const training = await withProgress('Training', (onProgress) =>
    trainPolicy(seen, { premium: PREMIUM, seed, onProgress }),
  );
  const trained = await evaluatePolicy(unseen, { policy: policyFrom(training.policy), seed });
  const untrained = await evaluatePolicy(unseen, { policy: agreementPolicy(), premium: PREMIUM, seed });
  const methods = [
    ...Object.keys(questions[0]!.answers).map((model) => aloneOn(unseen, model)),
    { name: 'DAA, untrained', accuracy: untrained.accuracy, costUsd: untrained.costUsd },
    { name: 'DAA, trained', accuracy: trained.accuracy, costUsd: trained.costUsd },
  ];

  print(
    flags,
    {
      data: 'simulated',
      questions: { training: seen.length, unseen: unseen.length },
      status: training.status,
      methods,
    },
    () =>
      [
        `Data: SIMULATED. Four made-up models answer ${questions.length} arithmetic questions, so these figures say nothing of real models.`,
        `Trained on ${seen.length} of them. ${training.note}`,
        table(['Unseen question', 'Asked', 'Chose', 'Right'], decisionRows(unseen, trained), 'left'),
        table(
          [`On ${unseen.length} unseen questions`, 'Accuracy', "Share of premium's cost"],
          methods.map(({ name, accuracy, costUsd }) => [
            name,
            formatPercent(accuracy),
            formatPercent(costUsd / trained.premium.costUsd),
          ]),
        ),
        "For real models' answers: daa data get gsm8k. For your own models: daa init, then daa record.",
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

/** The first question to take each of the commonest paths. */
function decisionRows(questions: readonly RecordedQuestion[], { rows }: PolicyEvaluation): string[][] {
  const paths = [...Map.groupBy(rows, (row) => row.called.join()).values()].sort(
    (first, second) => second.length - first.length,
  );
  return paths.slice(0, SHOWN_DECISIONS).map(([row]) => {
    const { id, called, chosen, correct } = row!;
    const prompt = textOf(questions.find((question) => question.id === id)!.messages[0]!);
    return [`${prompt.slice(0, 44)}…`, called.join(', '), chosen, correct ? 'yes' : 'no'];
  });
}
