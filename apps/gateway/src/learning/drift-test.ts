/** The rates that the test bets on, as shares of the way from the bound to total disagreement. */
const EXCESSES = [0.02, 0.05, 0.1, 0.25, 0.5];

/**
 * Tests, after every audit, whether answers differ from the premium model's more often than `bound`.
 *
 * It bets on a higher rate with likelihood ratios. While the true rate is at most the bound, its wealth is a
 * supermartingale that starts at 1, so by Ville's inequality it ever reaches 1 / falseAlarmRate with at most that
 * probability, however often it is looked at. A share 1 / (n (n + 1)) of the capital first bets at audit n, so that
 * a long good spell does not hide a change that follows it.
 */
export class DriftTest {
  readonly bound: number;
  audits = 0;
  disagreements = 0;
  /** Once true, it stays true. */
  broken = false;
  readonly #threshold: number;
  readonly #bets: { rate: number; wealth: number }[];

  constructor(bound: number, falseAlarmRate: number) {
    this.bound = bound;
    this.#threshold = 1 / falseAlarmRate;
    this.#bets = EXCESSES.map((excess) => ({ rate: bound + excess * (1 - bound), wealth: 0 }));
  }

  observe(disagrees: boolean): void {
    this.audits++;
    if (disagrees) this.disagreements++;
    if (this.broken || this.bound >= 1) return;
    const entering = 1 / (this.audits * (this.audits + 1)) / this.#bets.length;
    let wealth = 1 / (this.audits + 1);
    for (const bet of this.#bets) {
      bet.wealth = (bet.wealth + entering) * (disagrees ? bet.rate / this.bound : (1 - bet.rate) / (1 - this.bound));
      wealth += bet.wealth;
    }
    this.broken = wealth >= this.#threshold;
  }
}
