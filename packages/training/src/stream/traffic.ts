import { recordedVerifier, type ReadSample } from '@daa/engine/replay';
import { replayModels } from '@daa/providers';
import type { Row } from '@daa/router/fit';
import type { Answer, Model, ModelRequest, Random, Verifier } from '@daa/spec';
import type { GroupedDataset } from '../dataset/prepare.ts';

/** Stand-ins for a recording's models and its verifier, and the truth about each answer that they give. */
export interface StandIns {
  /** The premium one first. */
  models: Model[];
  verifier: Verifier;
  isRight: (answer: Answer) => boolean;
}

export function standInsFor({ rows, models: names }: GroupedDataset): StandIns {
  const byLastMessage = Map.groupBy(rows, ({ request }) => request.messages.at(-1));
  const sampleOf = ({ messages, tools }: ModelRequest, model: string, sample = 0): ReadSample | undefined =>
    byLastMessage
      .get(messages.at(-1))
      ?.find(
        ({ request }) => request.tools === tools && request.messages.every((each, turn) => each === messages[turn]),
      )
      ?.recorded.samples.get(model)?.[sample];
  const attempts = rows.flatMap((row) => row.attempts.flat());
  const right = new Set(attempts.filter(({ correct }) => correct).map(({ candidate }) => candidate.answer));
  const samples = rows.flatMap(({ recorded }) => [...recorded.samples.values()].flat());
  const passed = new Set(samples.filter(({ sample }) => sample.passedCheck).map(({ answer }) => answer));
  const replayed = replayModels(rows.map(({ question }) => question));
  return {
    // Each gives the very answers that were read and graded, so that they can be told by identity.
    models: names.map((name) => ({
      ...replayed.find((model) => model.name === name)!,
      declines: (request, sample) => (sampleOf(request, name, sample) ? undefined : 'unrecorded'),
      generate: (request, options) => Promise.resolve(sampleOf(request, name, options?.sample)!.answer),
    })),
    verifier: { ...recordedVerifier, verify: ({ answer }) => ({ error: Number(!passed.has(answer)) }) },
    isRight: (answer) => right.has(answer),
  };
}

/** Whole conversations, drawn with replacement, for as long as they are wanted. */
export function* trafficOf(conversations: readonly (readonly Row[])[], random: Random): Generator<Row, never> {
  for (;;) yield* conversations[random.integer(conversations.length)]!;
}
