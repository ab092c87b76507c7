import { summarize, type EpisodeOutcome, type Summary } from '../evaluate.ts';

export interface Stratum extends Summary {
  from: number;
  to: number;
  episodes: number;
}

/** Summarises the episodes between each two neighbouring `edges` of complexity. A band needs two episodes to appear. */
export function stratify(outcomes: readonly EpisodeOutcome[], edges: readonly number[]): Stratum[] {
  return edges.slice(1).flatMap((to, index) => {
    const from = edges[index]!;
    const band = outcomes.filter(({ complexity }) => complexity >= from && complexity < to);
    return band.length < 2 ? [] : [{ from, to, episodes: band.length, ...summarize(band) }];
  });
}
