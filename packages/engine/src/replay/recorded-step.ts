import {
  answerOf,
  requestOf,
  type Answer,
  type Diversity,
  type Encoding,
  type RecordedQuestion,
  type RecordedSample,
  type Verifier,
} from '@daa/spec';
import { Prompt } from '../cost/prompt.ts';
import { inspect, type Inspection } from '../decision/examine.ts';
import { RECORDED_VERIFIER } from '../decision/pins.ts';

/** One recorded answer, read as the live driver would read it. */
export interface ReadSample extends Inspection {
  model: string;
  answer: Answer;
  sample: RecordedSample;
}

/** A recorded question with the slow work done, so that many policies can be replayed on it. */
export interface RecordedStep {
  question: RecordedQuestion;
  prompt: Prompt;
  /** For a policy that pins an encoder. */
  encoding?: Encoding;
  /** Each model's samples, in order. */
  samples: ReadonlyMap<string, readonly ReadSample[]>;
}

const checkedAnswers = new WeakSet<Answer>();

/** Stands for the verifier that was run when the recording was made. It applies wherever there is a `passedCheck`. */
export const recordedVerifier: Verifier = {
  name: RECORDED_VERIFIER,
  applies: (answer) => checkedAnswers.has(answer),
  verify: () => ({ error: 1 }),
};

export async function readStep(question: RecordedQuestion, diversity: Diversity): Promise<RecordedStep> {
  const prompt = new Prompt(requestOf(question));
  const samples = new Map<string, ReadSample[]>();
  for (const [model, first] of Object.entries(question.answers)) {
    const read: ReadSample[] = [];
    for (const sample of [first, ...(first.samples ?? [])]) {
      const answer = answerOf(sample);
      if (sample.passedCheck !== undefined) checkedAnswers.add(answer);
      read.push({ ...(await inspect(answer, prompt.request, diversity)), model, answer, sample });
    }
    samples.set(model, read);
  }
  return { question, prompt, samples };
}
