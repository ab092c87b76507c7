import { answerOf, requestOf, type AnswerFormat, type Diversity, type Reading, type RecordedQuestion } from '@daa/spec';
import { findObject } from './json-fields.ts';
import { spansOf } from './marks.ts';
import { isWorkingName, USUAL_FORMAT } from './prompt-format.ts';
import { isShort, spokenText } from './text.ts';

const SAMPLED_QUESTIONS = 200;
const MIN_REPLIES = 20;
/** The share of replies that must keep to a format. */
const MIN_SHARE = 0.5;
/** The share of right-and-wrong pairs that a format may call the same, and how many such pairs can tell. */
const MAX_FALSE_AGREEMENT = 0.1;
const MIN_GRADED_PAIRS = 10;
const MAX_ANSWER_WORDS = 12;
const EXAMPLE_LENGTH = 100;
const CLOSING_LABEL = /^[*\s]{0,8}(\p{L}[\p{L} _]{0,30})\*{0,2}([:：]| ?=>?| ->)/u;
const CLOSING_TAG = /<\/([\w-]{1,30})>$/;
const NAMES_AN_ANSWER = /answer|boxed|result|verdict|label|category|decision|solution/i;

/**
 * The format that most of a recording's replies keep to, where the rules cannot compare them without it. A closing
 * line may be only a signature, so it must be borne out by the grades, or else be named as an answer.
 */
export function inferAnswerFormat(
  questions: readonly RecordedQuestion[],
  diversity: Diversity,
): AnswerFormat | undefined {
  // Choosing a format is all that is asked here, and a user's extractor has already chosen.
  if (!diversity.withFormat || diversity.readAsync) return undefined;
  const stride = Math.ceil(questions.length / SAMPLED_QUESTIONS);
  const sample = questions.filter((_, index) => index % stride === 0);
  const texts = sample.flatMap(({ answers }) =>
    Object.values(answers).flatMap(({ text }) => (text ? [spokenText(text)] : [])),
  );
  const counts = new Map<string, number>();
  for (const format of texts.flatMap(formatsShownBy).map((shown) => JSON.stringify(shown)))
    counts.set(format, (counts.get(format) ?? 0) + 1);
  const common = [...counts].filter(([, count]) => count >= Math.max(MIN_REPLIES, MIN_SHARE * texts.length));
  if (common.length === 0) return undefined;

  const plain = agreementOn(sample, diversity);
  return common
    .sort(([, first], [, second]) => second - first)
    .map(([text]) => JSON.parse(text) as AnswerFormat)
    .find((format) => {
      const { pairs, agreeing, graded, falselyAgreeing } = agreementOn(sample, diversity.withFormat!(format));
      if (agreeing - plain.agreeing < MAX_FALSE_AGREEMENT * pairs) return false;
      if (graded >= MIN_GRADED_PAIRS) return falselyAgreeing <= MAX_FALSE_AGREEMENT * graded;
      return NAMES_AN_ANSWER.test(format.before ?? format.fields!.join());
    });
}

function formatsShownBy(text: string): AnswerFormat[] {
  const names = findObject(text)?.fields.map(([name]) => name) ?? [];
  if (names.some(isWorkingName)) return [{ fields: names.filter((name) => !isWorkingName(name)).sort() }];
  const lastLine = text.slice(text.lastIndexOf('\n') + 1);
  const [, label, sign] = (isShort(lastLine, MAX_ANSWER_WORDS) && CLOSING_LABEL.exec(lastLine)) || [];
  const tag = CLOSING_TAG.exec(lastLine.slice(-EXAMPLE_LENGTH))?.[1];
  return [
    ...USUAL_FORMAT.markers.filter((marker) => spansOf(text, marker).length > 0),
    ...(label ? [{ before: label + sign! }] : []),
    ...(tag && !tag.endsWith('answer') ? [{ before: `<${tag}>`, after: `</${tag}>` }] : []),
  ];
}

type PairCounts = Record<'pairs' | 'agreeing' | 'graded' | 'falselyAgreeing', number>;

/** Counts pairs of answers to one question. `graded` are those of a right and a wrong answer. */
function agreementOn(questions: readonly RecordedQuestion[], diversity: Diversity): PairCounts {
  const counts = { pairs: 0, agreeing: 0, graded: 0, falselyAgreeing: 0 };
  for (const question of questions) {
    const request = requestOf(question);
    const answers = Object.values(question.answers).map((answer) => ({
      reading: diversity.read(answerOf(answer), request),
      correct: question.gradedBy ? undefined : answer.correct,
    }));
    answers.forEach((first, index) => {
      for (const second of answers.slice(0, index)) {
        const agrees = diversity.compare(first.reading, second.reading) === 'same';
        const isGraded = first.correct !== undefined && second.correct === !first.correct;
        counts.pairs++;
        counts.agreeing += Number(agrees);
        counts.graded += Number(isGraded);
        counts.falselyAgreeing += Number(isGraded && agrees);
      }
    });
  }
  return counts;
}

/** Says so when most answers are prose, which agrees only with the same text, with an example and the remedy. */
export function comparabilityNote(readings: readonly Reading[]): string | undefined {
  const prose = readings.filter(({ kind }) => kind === 'prose');
  if (prose.length <= readings.length / 2) return undefined;
  const { value } = prose[0]!;
  const example = value.length > EXAMPLE_LENGTH ? `…${value.slice(-EXAMPLE_LENGTH)}` : value;
  return (
    `No final answer was found in ${Math.round((100 * prose.length) / readings.length)}% of the replies, so they ` +
    `agree only when their whole text does. One ends ${JSON.stringify(example)}. If they hold a short answer, ask ` +
    `for it in a fixed form, such as a last line "Answer: <answer>", or set "answerFormat" in the configuration. ` +
    `For code or free text, a "verifier" or a "judge" can check what agreement cannot.`
  );
}
