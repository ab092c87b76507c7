import { setImmediate } from 'node:timers/promises';
import { createEncoder } from '@daa/encoder';
import { createEngine } from '@daa/engine';
import { policyFrom, type TrainedPolicy } from '@daa/router';
import { premiumAttempt, type Row } from '@daa/router/fit';
import { createRandom, encoderPinnedAs, InputError, type AutopilotStatus, type RecordedQuestion } from '@daa/spec';
import { trainPolicy } from '../certify/train-policy.ts';
import { fingerprintOf } from '../dataset/conversations.ts';
import { readDataset, type DatasetOptions, type GroupedDataset } from '../dataset/prepare.ts';
import { encodingOnce, observingOnce, readingOnce } from './shortcuts.ts';
import { standInsFor, trafficOf } from './traffic.ts';

export interface StreamOptions extends DatasetOptions {
  requests: number;
  /** Serves this policy, on the questions that it was not trained on, in place of one fitted to half of them. */
  policy?: TrainedPolicy;
  /** False serves the untrained default. */
  train?: boolean;
  /** False keeps the labels from training and from the audits, so that every disagreement counts as a loss. */
  grade?: boolean;
  maxLoss?: number;
  seed?: number;
}

/** Means for each request. Costs count audits and probes. */
export interface StreamFigures {
  accuracy: number;
  costUsd: number;
  premium: { accuracy: number; costUsd: number };
  /** Of the premium model's cost. */
  costShare: number;
  auditShare: number;
  /** The accuracy that was really lost, by the recording's labels. */
  loss: number;
}

export interface StreamResult extends StreamFigures {
  requests: number;
  /** How many different questions the policy was fitted to, and how many others the requests repeat. */
  questions: { fitted: number; drawn: number };
  secondHalf: StreamFigures;
  /** Each tenth of the stream. `lossBound` is for all the requests up to its end. */
  timeline: (StreamFigures & { requests: number; lossBound: number; setting: string })[];
  lossBound: number;
  /** How many answers `grade` was asked about. */
  grades: number;
  status: AutopilotStatus;
  notes: string[];
}

const PERIODS = 10;
const REQUESTS_BETWEEN_PAUSES = 500;

type Sums = Record<'requests' | 'right' | 'usd' | 'auditUsd' | 'premiumRight' | 'premiumUsd', number>;

/** Serves a recording's questions as live traffic, through the real engine and its autopilot. */
export async function streamRecording(
  questions: readonly RecordedQuestion[],
  options: StreamOptions,
): Promise<StreamResult> {
  const {
    requests,
    train = true,
    grade = true,
    maxLoss,
    seed = 1,
    onProgress,
    encoder: given = createEncoder(),
  } = options;
  const encoder = options.policy ? encoderPinnedAs(options.policy.pins?.encoder, given) : (given.quick ?? given);
  if (!Number.isInteger(requests) || requests < PERIODS)
    throw new InputError(`requests: expected a whole number of at least ${PERIODS}`);
  // No recording holds a judge's word on an audit, and a live judge or verifier would be paid for each repeat.
  const { premium, diversity, pool, irreversibleTools, doubtThreshold, parallel } = options;
  const parts = { irreversibleTools, doubtThreshold, parallel, encoder };
  const dataset = await readDataset(questions, { ...parts, premium, diversity, pool });
  const random = createRandom(seed);
  const { fitted, drawn } = splitForStream(dataset, options.policy, seed);
  const taught = fitted.map(({ question }) => (grade ? question : withoutLabels(question)));
  const training = { ...parts, premium, diversity, maxLoss, seed, uncertified: true };
  const policy = options.policy ?? (train ? policyFrom((await trainPolicy(taught, training)).policy) : undefined);

  const { models, verifier, isRight } = standInsFor(dataset);
  const periods: Sums[] = [];
  let grades = 0;
  let row: Row;
  const lots = random.fork();
  const arbitrator = createEngine({
    ...{ ...parts, maxLoss, premium: models[0]!, economy: models.slice(1) },
    policy: policy && observingOnce(policy, () => row),
    encoder: encodingOnce(encoder, () => row),
    diversity: diversity ?? readingOnce(dataset.diversity),
    // A premium answer that fails its check is still what the premium model alone would have served.
    ...(policy?.verifies && { verifier, bestEffort: true }),
    grade: grade ? (answer) => (grades++, isRight(answer)) : undefined,
    random: () => lots.next(),
    clock: () => 0,
    onDecision({ policy: name, costUsd = 0 }) {
      periods.at(-1)!.usd += costUsd;
      if (name === 'audit') periods.at(-1)!.auditUsd += costUsd;
    },
  });

  const traffic = trafficOf(drawn, random);
  const timeline: StreamResult['timeline'] = [];
  for (let served = 0; served < requests;) {
    const sums = { requests: 0, right: 0, usd: 0, auditUsd: 0, premiumRight: 0, premiumUsd: 0 };
    const end = Math.round((periods.push(sums) * requests) / PERIODS);
    for (; served < end; served++) {
      row = traffic.next().value;
      sums.right += Number(isRight((await arbitrator.step(row.request)).answer));
      sums.premiumRight += Number(premiumAttempt(row).correct);
      sums.premiumUsd += premiumAttempt(row).costUsd;
      sums.requests++;
      await arbitrator.flush();
      if (served % REQUESTS_BETWEEN_PAUSES > 0) continue;
      onProgress?.(served, requests);
      await setImmediate();
    }
    const { lossBound, kinds } = await arbitrator.status();
    timeline.push({ requests: served, ...figuresOf([sums]), lossBound, setting: kinds[0]?.settingName ?? '' });
  }

  const status = await arbitrator.status();
  const count = { fitted: train && !options.policy ? fitted.length : 0, drawn: drawn.flat().length };
  const notes = [
    ...dataset.notes,
    `The ${requests} requests repeat ${count.drawn} questions that the policy was not fitted to. The autopilot keeps nothing by which it could know a question again.`,
  ];
  const secondHalf = figuresOf(periods.slice(PERIODS / 2));
  const { lossBound } = status;
  return { requests, questions: count, ...figuresOf(periods), secondHalf, timeline, lossBound, grades, status, notes };
}

/** The rows to fit to, and the conversations to draw from. No question, nor a copy of one, is in both. */
export function splitForStream(
  { conversations, rows }: GroupedDataset,
  policy: TrainedPolicy | undefined,
  seed: number,
): { fitted: Row[]; drawn: Row[][] } {
  const all = createRandom(seed).shuffle(conversations.map((steps) => steps.flat().map((row) => rows[row]!)));
  const fitted = policy ? [] : all.splice(0, Math.floor(all.length / 2)).flat();
  const wasTrainedOn = ({ question }: Row): boolean => policy?.trainedOn?.includes(fingerprintOf(question)) ?? false;
  const drawn = all.filter((steps) => !steps.some(wasTrainedOn));
  if (drawn.length > 0) return { fitted, drawn };
  throw new InputError('The policy was trained on all of these questions. Give others, or use --premium in its place.');
}

function withoutLabels(question: RecordedQuestion): RecordedQuestion {
  const answers = Object.entries(question.answers).map(([name, { correct, samples, ...answer }]) => [
    name,
    { ...answer, samples: samples?.map(({ correct, ...sample }) => sample) },
  ]);
  return { ...question, answers: Object.fromEntries(answers) as RecordedQuestion['answers'] };
}

function figuresOf(periods: readonly Sums[]): StreamFigures {
  const total = (field: keyof Sums): number => periods.reduce((sum, period) => sum + period[field], 0);
  const mean = (field: keyof Sums): number => total(field) / total('requests');
  return {
    accuracy: mean('right'),
    costUsd: mean('usd'),
    premium: { accuracy: mean('premiumRight'), costUsd: mean('premiumUsd') },
    costShare: total('usd') / total('premiumUsd'),
    auditShare: total('auditUsd') / total('premiumUsd'),
    loss: mean('premiumRight') - mean('right'),
  };
}
