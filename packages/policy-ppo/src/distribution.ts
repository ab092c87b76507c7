import { InputError, type Random } from '@daa/spec';

/** Truthy for each action that may be taken. */
export type Mask = ArrayLike<number | boolean>;

/**
 * The distribution over actions that one row of logits gives. Training fills one instance again for each row of a
 * batch, so it reads from offsets and allocates nothing.
 */
export class ActionDistribution {
  /** Zero for a masked action. */
  readonly probabilities: Float64Array;
  /** Zero for a masked action too, so that sums over `p ln p` need no special case. */
  readonly logProbabilities: Float64Array;
  likeliest = 0;

  constructor(actionCount: number) {
    this.probabilities = new Float64Array(actionCount);
    this.logProbabilities = new Float64Array(actionCount);
  }

  fill(logits: Float32Array, logitsAt: number, mask?: Mask, maskAt = 0): this {
    const { probabilities, logProbabilities } = this;
    const count = probabilities.length;
    let likeliest = -1;
    for (let action = 0; action < count; action++) {
      if (mask && !mask[maskAt + action]) continue;
      if (likeliest < 0 || logits[logitsAt + action]! > logits[logitsAt + likeliest]!) likeliest = action;
    }
    if (likeliest < 0) throw new InputError('The action mask allows no action.');
    this.likeliest = likeliest;

    const top = logits[logitsAt + likeliest]!;
    let total = 0;
    for (let action = 0; action < count; action++) {
      const isMasked = mask && !mask[maskAt + action];
      total += probabilities[action] = isMasked ? 0 : Math.exp(logits[logitsAt + action]! - top);
    }
    const logTotal = top + Math.log(total);
    for (let action = 0; action < count; action++) {
      probabilities[action]! /= total;
      logProbabilities[action] = mask && !mask[maskAt + action] ? 0 : logits[logitsAt + action]! - logTotal;
    }
    return this;
  }

  sample(random: Random): number {
    let remaining = random.next();
    for (let action = 0; action < this.probabilities.length; action++) {
      remaining -= this.probabilities[action]!;
      if (remaining < 0) return action;
    }
    // Rounding can leave the probabilities a hair short of 1.
    return this.likeliest;
  }

  entropy(): number {
    let entropy = 0;
    for (let action = 0; action < this.probabilities.length; action++) {
      entropy -= this.probabilities[action]! * this.logProbabilities[action]!;
    }
    return entropy;
  }
}
