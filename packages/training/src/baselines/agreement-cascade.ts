import type { Attempt, Row } from '../dataset/dataset.ts';
import { attemptOf, forEachCostWeight, PREMIUM, resultOf, scoreOfModel, type Baseline, type Score } from './router.ts';

/** Asks its members in turn, and stops as soon as `quorum` of them agree or no longer can. */
interface Team {
  members: number[];
  quorum: number;
}

interface Cascade extends Team, Score {
  fallback: number;
}

/** The search is cubic in the number of members, so a large pool offers only its most accurate. */
const MAX_MEMBERS = 10;

/** The best of every team of one to three, unanimous or by majority, with every fall-back. */
export const agreementCascade: Baseline = ({ models }, training) => {
  const scores = models.map((_, model) => ({ model, ...scoreOfModel(training, model) }));
  const members = scores
    .filter(({ costUsd }) => costUsd < scores[PREMIUM]!.costUsd)
    .sort((first, second) => second.accuracy - first.accuracy)
    .slice(0, MAX_MEMBERS)
    .map(({ model }) => model);
  const cascades = teamsOf(members).flatMap((team) => withEachFallback(team, training, models.length));
  return forEachCostWeight(training, (choose) => {
    const cascade = choose(cascades);
    return (row) => {
      const { asked, agreed } = poll(cascade, row);
      const chosen = agreed ?? attemptOf(row, cascade.fallback);
      const calls = asked.includes(chosen) ? asked : [...asked, chosen];
      return resultOf(
        calls.map((attempt) => [attempt]),
        chosen,
      );
    };
  });
};

function teamsOf(models: readonly number[]): Team[] {
  const teams: Team[] = [{ members: [], quorum: 1 }];
  for (const [place, first] of models.entries()) {
    teams.push({ members: [first], quorum: 1 });
    for (const second of models.slice(place + 1)) {
      teams.push({ members: [first, second], quorum: 2 });
      for (const third of models.filter((model) => model !== first && model !== second)) {
        teams.push(...[2, 3].map((quorum) => ({ members: [first, second, third], quorum })));
      }
    }
  }
  return teams;
}

function poll({ members, quorum }: Team, row: Row): { asked: Attempt[]; agreed?: Attempt } {
  const asked: Attempt[] = [];
  let mostVotes = 0;
  for (let turn = 0; turn < members.length && mostVotes + members.length - turn >= quorum; turn++) {
    const attempt = row.attempts[members[turn]!]![0];
    if (!attempt) continue;
    asked.push(attempt);
    const supporters = attempt.group < 0 ? [] : asked.filter(({ group }) => group === attempt.group);
    if (supporters.length >= quorum) return { asked, agreed: supporters[0] };
    mostVotes = Math.max(mostVotes, supporters.length);
  }
  return { asked };
}

function withEachFallback(team: Team, rows: readonly Row[], modelCount: number): Cascade[] {
  const polls = rows.map((row) => ({ row, ...poll(team, row) }));
  const unsettled = polls.filter(({ agreed }) => !agreed);
  const teamCorrect = polls.filter(({ agreed }) => agreed?.correct).length;
  let teamCost = 0;
  for (const { asked } of polls) for (const { costUsd } of asked) teamCost += costUsd;

  return Array.from({ length: modelCount }, (_, fallback) => {
    let [correct, cost] = [teamCorrect, teamCost];
    for (const { row, asked } of unsettled) {
      const attempt = attemptOf(row, fallback);
      correct += Number(attempt.correct);
      if (!asked.includes(attempt)) cost += attempt.costUsd;
    }
    return { ...team, fallback, accuracy: correct / rows.length, costUsd: cost / rows.length };
  });
}
