import type { Random } from '@daa/spec';

const VOCABULARY_SIZE = 10;
const TEAM_SIZE = 3;
const NOISE_PER_COMPLEXITY = 0.8;
const NOISE_PER_ERROR = 1.5;

const base = new Float64Array(VOCABULARY_SIZE);
const logits = new Float64Array(VOCABULARY_SIZE);
const weights = new Float64Array(VOCABULARY_SIZE);
const mixture = new Float64Array(VOCABULARY_SIZE);

/** The Jensen-Shannon divergence, in nats, of a mock team whose logits scatter more as complexity and error grow. */
export function probeDivergence(complexity: number, error: number, random: Random): number {
  const noise = NOISE_PER_COMPLEXITY * complexity + NOISE_PER_ERROR * error;
  fillNormal(base, random);
  mixture.fill(0);

  let meanEntropy = 0;
  for (let member = 0; member < TEAM_SIZE; member++) {
    fillNormal(logits, random);
    let top = -Infinity;
    for (let token = 0; token < VOCABULARY_SIZE; token++) {
      logits[token] = base[token]! + noise * logits[token]!;
      top = Math.max(top, logits[token]!);
    }
    let total = 0;
    let weightedLogits = 0;
    for (let token = 0; token < VOCABULARY_SIZE; token++) {
      weights[token] = Math.exp(logits[token]! - top);
      total += weights[token]!;
      weightedLogits += weights[token]! * (logits[token]! - top);
    }
    meanEntropy += (Math.log(total) - weightedLogits / total) / TEAM_SIZE;
    for (let token = 0; token < VOCABULARY_SIZE; token++) mixture[token]! += weights[token]! / (total * TEAM_SIZE);
  }

  let mixtureEntropy = 0;
  for (const share of mixture) if (share > 0) mixtureEntropy -= share * Math.log(share);
  return Math.max(0, mixtureEntropy - meanEntropy);
}

/** The polar method gives two normal numbers for one logarithm. Drawing them is most of the simulator's work. */
function fillNormal(values: Float64Array, random: Random): void {
  for (let index = 0; index < values.length;) {
    const first = 2 * random.next() - 1;
    const second = 2 * random.next() - 1;
    const square = first * first + second * second;
    if (square >= 1 || square === 0) continue;
    const scale = Math.sqrt((-2 * Math.log(square)) / square);
    values[index++] = first * scale;
    values[index++] = second * scale;
  }
}
