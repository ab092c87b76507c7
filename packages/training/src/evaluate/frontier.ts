import type { Score } from '../baselines/router.ts';

/** The upper concave envelope, from cheap to dear. A random mix of two neighbours reaches any place between them. */
export function envelopeOf<Point extends Score>(points: readonly Point[]): Point[] {
  const sorted = points.toSorted((first, second) => first.costUsd - second.costUsd || second.accuracy - first.accuracy);
  const envelope: Point[] = [];
  for (const point of sorted) {
    if (point.accuracy <= (envelope.at(-1)?.accuracy ?? -Infinity)) continue;
    while (envelope.length > 1 && slope(envelope.at(-2)!, envelope.at(-1)!) <= slope(envelope.at(-1)!, point)) {
      envelope.pop();
    }
    envelope.push(point);
  }
  return envelope;
}

function slope(from: Score, to: Score): number {
  return (to.accuracy - from.accuracy) / (to.costUsd - from.costUsd);
}

export const ONE_POINT = 0.01;

function isClose(point: Score, premium: Score): boolean {
  return point.accuracy >= premium.accuracy - ONE_POINT;
}

/** A method's envelope. Only one that never comes within one point by itself is mixed with the premium model. */
export function frontierOf(points: readonly Score[], premium: Score): Score[] {
  return envelopeOf(points.some((point) => isClose(point, premium)) ? points : [...points, premium]);
}

/** The least cost, as a share of the premium model's, at which the frontier comes within one point of its accuracy. */
export function costWithinOnePoint(points: readonly Score[], premium: Score): number {
  const target = premium.accuracy - ONE_POINT;
  const envelope = frontierOf(points, premium);
  const index = envelope.findIndex((point) => isClose(point, premium));
  const [below, above] = [envelope[index - 1], envelope[index]!];
  const costUsd = below ? below.costUsd + (target - below.accuracy) / slope(below, above) : above.costUsd;
  return costUsd / premium.costUsd;
}

/**
 * Average performance gap recovered: the share of the accuracy gap between the cheapest model and the premium one that
 * the envelope closes, averaged over all budgets between their costs. A random mix of the two scores 0.5.
 */
export function apgr(points: readonly Score[], cheapest: Score, premium: Score): number | undefined {
  const [gap, span] = [premium.accuracy - cheapest.accuracy, premium.costUsd - cheapest.costUsd];
  if (gap <= 0 || span <= 0) return undefined;
  const envelope = envelopeOf([cheapest, premium, ...points]);
  let area = 0;
  for (const [index, from] of envelope.entries()) {
    const next = envelope[index + 1];
    const [start, end] = [
      Math.max(from.costUsd, cheapest.costUsd),
      Math.min(next?.costUsd ?? Infinity, premium.costUsd),
    ];
    const meanAccuracy = from.accuracy + (next ? slope(from, next) * ((start + end) / 2 - from.costUsd) : 0);
    area += Math.max(0, end - start) * (meanAccuracy - cheapest.accuracy);
  }
  return area / span / gap;
}
