import { isRejected } from '@daa/engine';
import type { RecordedStep, Replay, Replayed } from '@daa/engine/replay';
import type { Attempt, Dataset, Row } from '@daa/router/fit';
import type { Action, Policy, PolicyPins, StepState } from '@daa/spec';

/** Replays the first of some actions that is allowed, for as long as there is one. */
function playOut(
  replay: Replay,
  recorded: RecordedStep,
  pins: PolicyPins,
  actionsOf: (state: StepState) => Action[],
): Replayed {
  const policy: Policy = {
    name: 'survey',
    pins,
    verifies: true,
    decide(state) {
      const action = actionsOf(state).find((each) => state.allows(each));
      return { action: action ?? { strategy: 'single', model: state.premium }, reason: 'survey', final: !action };
    },
  };
  return replay.step(recorded, policy);
}

function meanCostOf({ calls }: Replayed, purpose: 'judge' | 'verify', count: number): number {
  return calls.reduce((sum, call) => sum + (call.purpose === purpose ? call.costUsd : 0), 0) / Math.max(count, 1);
}

/** Merges the groups of the cheap answers that the judge finds to agree. */
function askJudge({ replay, models }: Dataset, row: Row): () => void {
  const team = models.filter((_, model) => model > 0 && row.attempts[model]!.length > 0);
  const played = playOut(replay, row.recorded, replay.pins, ({ candidates }) =>
    candidates.length === 0 ? [{ strategy: 'team', models: team }] : [],
  );
  return () => {
    const firstOf = (model: string): Attempt => row.attempts[models.indexOf(model)]![0]!;
    for (const { model, group } of played.candidates)
      if (group >= 0 && team.includes(model)) firstOf(model).group = firstOf(played.candidates[group]!.model).group;
    row.judgeCostUsd = meanCostOf(played, 'judge', team.length - 1);
  };
}

/** Notes the verifier's verdict on each of one cheap model's answers. */
function askVerifier({ replay, models, diversity }: Dataset, row: Row, model: number): () => void {
  const pins = { guards: replay.pins.guards, diversity: diversity.id };
  const played = playOut(replay, row.recorded, pins, ({ candidates }) => [
    { strategy: 'verify', candidate: candidates.length - 1 },
    { strategy: 'single', model: models[model]! },
  ]);
  return () => {
    const costUsd = meanCostOf(played, 'verify', played.candidates.filter(({ verdict }) => verdict).length);
    played.candidates.forEach((candidate, sample) => {
      if (candidate.verdict && candidate.model === models[model])
        row.attempts[model]![sample]!.check = { passed: !isRejected(candidate), costUsd };
    });
  };
}

/** Adds what the judge and the verifier say of every cheap answer, so that fitting can learn what each is worth. */
export async function consultReferees(dataset: Dataset, rows: readonly Row[]): Promise<void> {
  const { replay, models } = dataset;
  const cheap = [...models.keys()].slice(1);
  const updates = await replay.settle(() =>
    rows.flatMap((row) => [
      ...(replay.pins.judge === undefined ? [] : [askJudge(dataset, row)]),
      ...(replay.pins.guards?.verifier === undefined ? [] : cheap.map((model) => askVerifier(dataset, row, model))),
    ]),
  );
  for (const update of updates) update();
}
