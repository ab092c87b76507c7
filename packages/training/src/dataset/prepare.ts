import { comparabilityNote, createDiversity, inferAnswerFormat } from '@daa/diversity';
import { createEncoder } from '@daa/encoder';
import { candidateOf } from '@daa/engine';
import { createReplay, recordedVerifier, type ReplayOptions } from '@daa/engine/replay';
import { observe, premiumAttempt, type Attempt, type Dataset, type Row } from '@daa/router/fit';
import {
  costOf,
  InputError,
  recordedUsage,
  sampleOf,
  type AnswerFormat,
  type Diversity,
  type Encoder,
  type Model,
  type RecordedQuestion,
  type RecordedSample,
} from '@daa/spec';
import { groupQuestions, type Conversation } from './conversations.ts';
import { gradesOf } from './grades.ts';
import { consultReferees } from './referees.ts';

/** The parts that a policy will be served with. Whatever is measured without them describes another policy. */
export interface ServingParts extends Pick<
  ReplayOptions,
  'judge' | 'verifier' | 'irreversibleTools' | 'doubtThreshold' | 'parallel'
> {
  encoder?: Encoder;
  diversity?: Diversity;
  /** Today's models. The recording's tokens are billed at their prices. None is asked for an answer. */
  pool?: readonly Model[];
}

export interface DatasetOptions extends ServingParts {
  premium: string;
  /** Where the answer is in a reply. By default it is inferred from the recording. */
  answerFormat?: AnswerFormat;
  onProgress?: (done: number, total: number) => void;
}

export interface GroupedDataset extends Dataset {
  conversations: Conversation[];
}

/** A longer answer may be worded in many ways, so it cannot show that two prompts ask different things. */
const MAX_ANSWER_KEY = 60;

function repriced(question: RecordedQuestion, pool: readonly Model[]): RecordedQuestion {
  const answers = Object.entries(question.answers).map(([name, answer]) => {
    const price = pool.find((model) => model.name === name)?.price;
    const bill = <Sample extends RecordedSample>(sample: Sample): Sample =>
      price && sample.inputTokens + sample.outputTokens > 0
        ? { ...sample, costUsd: costOf(price, recordedUsage(sample)) }
        : sample;
    return [name, { ...bill(answer), samples: answer.samples?.map(bill) }] as const;
  });
  return {
    ...question,
    answers: Object.setPrototypeOf(Object.fromEntries(answers), null) as RecordedQuestion['answers'],
  };
}

async function prepareRow(
  { replay, models, diversity }: Dataset,
  question: RecordedQuestion,
  encoder: Encoder,
): Promise<Row & { guessed: number }> {
  const recorded = await replay.prepare(question);
  const { request, trace } = recorded.prompt;
  const encoding = (recorded.encoding = await encoder.encode(trace));
  const answers = models.flatMap((model) => recorded.samples.get(model) ?? []);
  const candidates: Attempt['candidate'][] = [];
  for (const answer of answers) candidates.push(candidateOf(answer.model, 'answer', answer, candidates, diversity));
  const { task, views } = observe({ request, trace, encoding, candidates, diversity });
  const grades = gradesOf(
    answers.map(({ sample }) => sample),
    candidates,
  );
  const attempts = answers.map(({ sample: { costUsd, latencyMs } }, index): Attempt => {
    const candidate = candidates[index]!;
    const { group } = candidate;
    return {
      candidate,
      view: views[index],
      correct: grades[index]!.correct,
      costUsd,
      latencyMs,
      group,
      agreesWithPremium: index === 0 || group === 0,
      check: undefined,
    };
  });
  return {
    question,
    recorded,
    request,
    trace,
    encoding,
    task,
    attempts: models.map((model) => attempts.filter(({ candidate }) => candidate.model === model)),
    guessed: Number(question.gradedBy !== undefined || grades.some(({ isGuessed }) => isGuessed)),
    conversation: 0,
    run: 0,
    step: 0,
    judgeCostUsd: 0,
  };
}

function groupRows(rows: readonly Row[]): Conversation[] {
  const { conversations, runs } = groupQuestions(
    rows.map((row) => {
      const { correct, candidate } = premiumAttempt(row);
      const isTelling = correct && candidate.reading.kind === 'final' && candidate.reading.key.length <= MAX_ANSWER_KEY;
      return { ...row.question, answerKey: isTelling ? candidate.reading.key : undefined };
    }),
  );
  conversations.forEach((steps, conversation) =>
    steps.flat().forEach((row) => (rows[row]!.conversation = conversation)),
  );
  runs.forEach((steps, run) => steps.forEach((row, step) => Object.assign(rows[row]!, { run, step })));
  return conversations;
}

function modelsOf(questions: readonly RecordedQuestion[], premium: string): string[] {
  const names = new Set(questions.flatMap(({ answers }) => Object.keys(answers)));
  if (names.has(premium)) return [...new Set([premium, ...[...names].sort()])];
  const known = [...names].map((name) => JSON.stringify(name)).join(', ') || 'none';
  throw new InputError(
    `The recording has no answers of the premium model ${JSON.stringify(premium)}. Its models are: ${known}.`,
  );
}

const samplesOf = ({ answers }: RecordedQuestion): RecordedSample[] =>
  Object.values(answers).flatMap((answer) => [answer, ...(answer.samples ?? [])]);

export function recordedVerifierOf(questions: readonly RecordedQuestion[]): typeof recordedVerifier | undefined {
  const isChecked = questions.some((question) =>
    samplesOf(question).some(({ passedCheck }) => passedCheck !== undefined),
  );
  return isChecked ? recordedVerifier : undefined;
}

/** Reads, compares, encodes and grades a recording. It asks no judge and no verifier. */
export async function readDataset(
  questions: readonly RecordedQuestion[],
  {
    premium,
    encoder = createEncoder(),
    diversity: rules = createDiversity(),
    answerFormat,
    onProgress,
    ...parts
  }: DatasetOptions,
): Promise<GroupedDataset> {
  const diversity = (answerFormat && rules.withFormat?.(answerFormat)) ?? rules;
  const models = modelsOf(questions, premium);
  const answered = questions.filter((question) => sampleOf(question, premium));
  const isLabelled = answered.some(
    (question) => !question.gradedBy && samplesOf(question).some(({ correct }) => correct !== undefined),
  );
  const dataset: Dataset = {
    premium,
    models,
    rows: [],
    skipped: questions.length - answered.length,
    gradedBy: isLabelled ? 'labels' : 'premium-agreement',
    notes: [],
    encoderId: encoder.id,
    diversity,
    answerFormat,
    replay: createReplay({ ...parts, premium, models, diversity, encoder }),
  };
  let guessed = 0;
  for (const question of answered) {
    const row = await prepareRow(dataset, parts.pool ? repriced(question, parts.pool) : question, encoder);
    guessed += row.guessed;
    dataset.rows.push(row);
    onProgress?.(dataset.rows.length, answered.length);
  }
  if (isLabelled && guessed > 0)
    dataset.notes.push(
      `Labels are missing on ${guessed} of the questions. There an unlabelled answer counts as right only if it agrees with a right one or with ${premium}'s.`,
    );
  const incomparable = comparabilityNote(
    dataset.rows.flatMap(({ attempts }) => attempts.flat().map(({ candidate }) => candidate.reading)),
  );
  if (incomparable) dataset.notes.push(incomparable);
  return { ...dataset, conversations: groupRows(dataset.rows) };
}

/**
 * Reads a recording for fitting, with the judge's and the verifier's word on every cheap answer. Labels help to infer
 * the format of answers, and only those of the rows that `fittedRowsOf` picks are read for that.
 */
export async function prepareDataset(
  questions: readonly RecordedQuestion[],
  options: DatasetOptions,
  fittedRowsOf: (conversations: Conversation[]) => number[] = () => [],
): Promise<GroupedDataset> {
  const parts = {
    ...options,
    encoder: options.encoder?.quick ?? options.encoder,
    verifier: options.verifier ?? recordedVerifierOf(questions),
  };
  let dataset = await readDataset(questions, parts);
  const { rows, conversations, diversity } = dataset;
  const fitted = new Set(fittedRowsOf(conversations));
  const shown = rows.map(({ question }, row): RecordedQuestion =>
    fitted.has(row) ? question : { ...question, gradedBy: 'premium-agreement' },
  );
  const answerFormat = options.answerFormat ? undefined : inferAnswerFormat(shown, diversity);
  if (answerFormat) {
    dataset = { ...(await readDataset(questions, { ...parts, answerFormat })), conversations };
    dataset.rows.forEach((row, index) => (row.conversation = rows[index]!.conversation));
    dataset.notes.push(`The replies keep to a format, so answers are read by it: ${JSON.stringify(answerFormat)}.`);
  }
  await consultReferees(dataset, dataset.rows);
  return dataset;
}
