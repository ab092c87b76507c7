import { labelled, type Score } from '@daa/spec';

const CALIBRATION_BIN = 100;

/** The ids in brackets, such as `[12]`, `[12, 34]` or `【12】`. */
export function citedIds(response: string): string[] {
  const brackets = response.match(/\[[^[\]]*\]|【[^【】]*】/g) ?? [];
  return [...new Set(brackets.flatMap((bracket) => bracket.match(/\d+/g) ?? []))];
}

/** From 0 to 1. A response that states none counts as certain, as it does officially. */
export function statedConfidence(response: string): number {
  const percent = /\d+(\.\d+)?/.exec(labelled(response, 'confidence') ?? '')?.[0];
  return percent === undefined ? 1 : Math.min(1, Number(percent) / 100);
}

export function evidenceMetrics(
  evidence: ReadonlySet<string>,
  retrieved: readonly string[],
  response: string,
): Record<string, number> {
  if (evidence.size === 0) return {};
  const countEvidence = (ids: readonly string[]): number => ids.filter((id) => evidence.has(id)).length;
  const cited = citedIds(response);
  return {
    recall: countEvidence(retrieved) / evidence.size,
    ...(cited.length > 0 && {
      citationPrecision: countEvidence(cited) / cited.length,
      citationRecall: countEvidence(cited) / evidence.size,
    }),
  };
}

/**
 * Root mean square calibration error over bins of 100 answers, sorted by confidence. The official script leaves out
 * the last, most confident bin, so both figures are given. With fewer than 100 answers there is neither.
 */
export function calibration(scores: readonly Score[]): Record<string, number> {
  const answers = scores
    .flatMap(({ correct, metrics }) =>
      metrics?.confidence === undefined ? [] : [{ correct, confidence: metrics.confidence }],
    )
    .sort((first, second) => first.confidence - second.confidence);
  const binCount = Math.floor(answers.length / CALIBRATION_BIN);
  if (binCount === 0) return {};
  const squares = Array.from({ length: binCount }, (_, index) => {
    const bin = answers.slice(
      index * CALIBRATION_BIN,
      index === binCount - 1 ? undefined : (index + 1) * CALIBRATION_BIN,
    );
    const gap = bin.reduce((sum, { confidence, correct }) => sum + confidence - Number(correct), 0) / bin.length;
    return (bin.length / answers.length) * gap ** 2;
  });
  const root = (terms: number[]): number => Math.sqrt(terms.reduce((sum, term) => sum + term, 0));
  return { calibrationError: root(squares.slice(0, -1)), calibrationErrorAllBins: root(squares) };
}
