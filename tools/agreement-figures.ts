// Measures agreement and each likeness signal on labelled recordings: node tools/agreement-figures.ts RECORDING...
import { basename } from 'node:path';
import { createDiversity, likeness, profileOf, signalsOf } from '@daa/diversity';
import { answerOf, requestOf } from '@daa/spec';
import { readRecording } from '@daa/spec/files';

const diversity = createDiversity();
const signals = signalsOf(diversity);
const percent = (hits: boolean[]): string => `${((100 * hits.filter(Boolean).length) / hits.length).toFixed(1)}%`;

/** The chance that a right answer scores above a wrong one. */
function auroc(scored: { score: number; correct: boolean }[]): number {
  let [wrongBelow, wins] = [0, 0];
  const ties = [...Map.groupBy(scored, ({ score }) => score)].sort(([first], [second]) => first - second);
  for (const [, tied] of ties) {
    const wrong = tied.filter(({ correct }) => !correct).length;
    wins += (tied.length - wrong) * (wrongBelow + wrong / 2);
    wrongBelow += wrong;
  }
  return wins / (wrongBelow * (scored.length - wrongBelow));
}

for (const path of process.argv.slice(2)) {
  const pairs = (await readRecording(path)).flatMap((question) => {
    const request = requestOf(question);
    const answers = Object.values(question.answers).map((recorded) => {
      const reply = answerOf(recorded);
      const reading = diversity.read(reply, request);
      return { reading, correct: recorded.correct === true, profile: profileOf(signals, { reply, reading, request }) };
    });
    return answers.flatMap((first) =>
      answers
        .filter((second) => second !== first)
        .map((second) => ({
          correct: first.correct,
          rights: Number(first.correct) + Number(second.correct),
          same: diversity.compare(first.reading, second.reading) === 'same',
          values: likeness(signals, first.profile, second.profile),
        })),
    );
  });
  const agreeing = (count: number): string =>
    percent(pairs.filter(({ rights }) => rights === count).map(({ same }) => same));
  const scores = signals.flatMap(({ name }, index) => {
    const scored = pairs.flatMap(({ values, correct }) =>
      values[index] === undefined ? [] : [{ score: values[index], correct }],
    );
    const share = scored.length / pairs.length;
    return share < 0.05 ? [] : [`${name} ${auroc(scored).toFixed(2)} on ${Math.round(100 * share)}% of pairs`];
  });
  const sameScore = auroc(pairs.map(({ same, correct }) => ({ score: Number(same), correct }))).toFixed(2);
  console.log(`${basename(path)}: two right agree ${agreeing(2)}, right and wrong ${agreeing(1)}`);
  console.log(`  AUROC: same ${sameScore}; ${scores.join('; ')}`);
}
