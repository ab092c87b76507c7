import { createRandom } from '@daa/spec';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { emptyAccount, enterCheapAnswer, refund } from '../src/autopilot/account.ts';
import { boundOf, chargeOf, leastPropensity, STAKES } from '../src/autopilot/bound.ts';

const stakeAndPropensity = fc
  .tuple(fc.constantFrom(...STAKES), fc.double({ min: 0.001, max: 1, noNaN: true }))
  .map(([stake, share]) => [stake, leastPropensity(stake) + share * (1 - leastPropensity(stake))]);

test('each bet is fair, whatever the loss', () => {
  fc.assert(
    fc.property(stakeAndPropensity, fc.constantFrom(-1, 0, 1), ([stake, propensity], loss) => {
      const audited = Math.exp(stake * (loss - chargeOf(stake, propensity, loss)));
      expect(propensity * audited + (1 - propensity) * Math.exp(stake * loss)).toBeCloseTo(1, 9);
    }),
    { seed: 1 },
  );
});

test('a grade can only lower the charge, and the lowest stake charges least', () => {
  fc.assert(
    fc.property(stakeAndPropensity, fc.constantFrom(-1, 0, 1), ([stake, propensity], loss) => {
      expect(chargeOf(stake, propensity, loss)).toBeLessThanOrEqual(chargeOf(stake, propensity, 1));
      expect(chargeOf(STAKES[0], propensity, loss)).toBeLessThanOrEqual(chargeOf(stake, propensity, loss) + 1e-9);
    }),
    { seed: 1 },
  );
});

test('the bound moves with the charges, and giving up a stake only widens it', () => {
  const charges = fc.array(fc.double({ min: -500, max: 5000, noNaN: true }), {
    minLength: 2,
    maxLength: STAKES.length,
  });
  fc.assert(
    fc.property(charges, (sums) => {
      expect(boundOf(sums.map((sum) => sum + 7))).toBeCloseTo(boundOf(sums) + 7, 6);
      expect(boundOf(sums.slice(0, -1))).toBeGreaterThanOrEqual(boundOf(sums) - 1e-6);
    }),
    { seed: 1 },
  );
});

test('an adversary who always errs, and stops once ahead, beats the bound in under 5% of trials', () => {
  const random = createRandom(1);
  let beaten = 0;
  for (let trial = 0; trial < 1000; trial++) {
    const account = emptyAccount();
    let lost = 0;
    while (lost <= account.bound && lost < 600) {
      const isAudited = random.next() < 0.1;
      enterCheapAnswer(account, 0.1, isAudited);
      if (isAudited) refund(account, 0.1, 1);
      lost++;
    }
    beaten += Number(lost > account.bound);
  }
  expect(beaten).toBeGreaterThan(0);
  expect(beaten).toBeLessThan(50);
});
