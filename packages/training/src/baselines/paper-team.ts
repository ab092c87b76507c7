import type { Dataset, Row } from '@daa/router/fit';
import { attemptOf, PREMIUM, resultOf, scoreOfModel, type Baseline } from './router.ts';

const PAPER_MODELS = [/gpt-3\.5/i, /gemini.*flash/i, /claude-3-haiku/i];

const RULES = [
  { label: 'premium on any dissent', votesNeeded: (size: number) => size },
  { label: 'premium without a majority', votesNeeded: (size: number) => Math.floor(size / 2) + 1 },
  { label: 'vote, never premium', votesNeeded: () => 1 },
];

/** The paper's fixed team of three, all asked at once. */
export const paperTeam: Baseline = (dataset, training) => {
  const team = membersOf(dataset, training);
  return RULES.map(({ label, votesNeeded }) => ({
    label,
    route(row) {
      const asked = team.flatMap((model) => row.attempts[model]!.slice(0, 1));
      const votes = asked.map((attempt) => asked.filter(({ group }) => group >= 0 && group === attempt.group).length);
      const mostVotes = Math.max(0, ...votes);
      const leader = asked[votes.indexOf(mostVotes)];
      const judgeCostUsd = row.judgeCostUsd * Math.max(0, asked.length - 1);
      if (leader && mostVotes >= votesNeeded(team.length)) return resultOf([asked], leader, judgeCostUsd);
      const premium = attemptOf(row, PREMIUM);
      return resultOf([asked, [premium]], premium, judgeCostUsd);
    },
  }));
};

/** The paper's own models where the pool has them, and otherwise its three cheapest. The most accurate breaks ties. */
function membersOf({ models }: Dataset, training: readonly Row[]): number[] {
  const economy = models.map((name, model) => ({ name, model, ...scoreOfModel(training, model) })).slice(PREMIUM + 1);
  economy.sort((first, second) => first.costUsd - second.costUsd);
  const named = PAPER_MODELS.flatMap((pattern) => economy.find(({ name }) => pattern.test(name)) ?? []);
  const members = named.length === PAPER_MODELS.length ? named : economy.slice(0, PAPER_MODELS.length);
  return members.sort((first, second) => second.accuracy - first.accuracy).map(({ model }) => model);
}
