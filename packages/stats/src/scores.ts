export { sampleCorrelation as pearson, sampleRankCorrelation as spearman } from 'simple-statistics';

export interface Scored {
  score: number;
  /** From 0 to 1. A share counts as that much of a positive case, and the rest as a negative one. */
  label: number;
}

const CALIBRATION_BINS = 10;

/** The chance that a positive case scores above a negative one, with ties as half. Undefined without both. */
export function auroc(points: readonly Scored[]): number | undefined {
  const ties = [...Map.groupBy(points, ({ score }) => score)].sort(([low], [high]) => low - high);
  let [positives, negatives, wins] = [0, 0, 0];
  for (const [, tied] of ties) {
    const tiedPositives = tied.reduce((sum, { label }) => sum + label, 0);
    const tiedNegatives = tied.length - tiedPositives;
    wins += tiedPositives * (negatives + tiedNegatives / 2);
    positives += tiedPositives;
    negatives += tiedNegatives;
  }
  return positives > 0 && negatives > 0 ? wins / (positives * negatives) : undefined;
}

/** Expected calibration error: the mean gap between probability and rate, over bins of equal width. */
export function calibrationError(points: readonly Scored[]): number {
  const bins = Map.groupBy(points, ({ score }) => Math.min(CALIBRATION_BINS - 1, Math.floor(score * CALIBRATION_BINS)));
  let gap = 0;
  for (const bin of bins.values()) gap += Math.abs(bin.reduce((sum, { score, label }) => sum + score - label, 0));
  return gap / points.length;
}
