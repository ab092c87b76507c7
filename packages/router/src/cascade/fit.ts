import type { Attempt } from '../fit/dataset.ts';
import type { Cascade } from './predict.ts';

/** One question's answers, by model. The premium model's is the first, and stands in for a missing fall-back. */
export type Answers = readonly (Attempt | undefined)[];

export interface ScoredCascade extends Cascade {
  /** Totals over the questions. */
  correct: number;
  costUsd: number;
}

/** Who was asked, one bit each, and the answer that reached the quorum. */
export function pollVoters(
  { voters, quorum }: Omit<Cascade, 'fallback'>,
  answers: Answers,
): { asked: number; agreed?: Attempt } {
  let asked = 0;
  let majority = 0;
  for (let turn = 0; turn < voters.length && majority + voters.length - turn >= quorum; turn++) {
    const answer = answers[voters[turn]!];
    if (!answer) continue;
    asked |= 1 << turn;
    if (answer.group < 0) continue;
    let votes = 1;
    let agreed = answer;
    for (let earlier = turn - 1; earlier >= 0; earlier--) {
      const other = answers[voters[earlier]!];
      if (other?.group !== answer.group) continue;
      votes++;
      agreed = other;
    }
    if (votes >= quorum) return { asked, agreed };
    majority = Math.max(majority, votes);
  }
  return { asked };
}

function teamsOf(models: readonly number[]): Omit<Cascade, 'fallback'>[] {
  const teams = [{ voters: [] as number[], quorum: 1 }];
  for (const [place, first] of models.entries()) {
    teams.push({ voters: [first], quorum: 1 });
    for (const second of models.slice(place + 1)) {
      teams.push({ voters: [first, second], quorum: 2 });
      for (const third of models.filter((model) => model !== first && model !== second))
        teams.push(...[2, 3].map((quorum) => ({ voters: [first, second, third], quorum })));
    }
  }
  return teams;
}

/** Tries every team of up to three of `voters`, unanimous or by majority, with each of `fallbacks`. */
export function scoreCascades(
  questions: readonly Answers[],
  voters: readonly number[],
  fallbacks: readonly number[],
): ScoredCascade[] {
  const size = fallbacks.length;
  const lastResorts = questions.flatMap((answers) => fallbacks.map((model) => answers[model] ?? answers[0]!));
  const isRight = Uint8Array.from(lastResorts, ({ correct }) => Number(correct));
  const prices = Float64Array.from(lastResorts, ({ costUsd }) => costUsd);
  return teamsOf(voters).flatMap((team) => {
    const places = team.voters.map((model) => fallbacks.indexOf(model));
    const [rescued, spent] = [new Float64Array(size), new Float64Array(size)];
    let correct = 0;
    let costUsd = 0;
    for (let row = 0; row < questions.length; row++) {
      const { asked, agreed } = pollVoters(team, questions[row]!);
      for (let turn = 0; turn < places.length; turn++) {
        if (!(asked & (1 << turn))) continue;
        const paid = questions[row]![team.voters[turn]!]!.costUsd;
        costUsd += paid;
        // A voter that is also the fall-back is not asked twice.
        if (!agreed && places[turn]! >= 0) spent[places[turn]!]! -= paid;
      }
      if (agreed) correct += Number(agreed.correct);
      else
        for (let place = 0; place < size; place++) {
          rescued[place]! += isRight[row * size + place]!;
          spent[place]! += prices[row * size + place]!;
        }
    }
    return fallbacks.map((fallback, place) => ({
      voters: team.voters,
      quorum: team.quorum,
      fallback,
      correct: correct + rescued[place]!,
      costUsd: costUsd + spent[place]!,
    }));
  });
}
