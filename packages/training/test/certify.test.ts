import { parsePolicyFile, policyFrom } from '@daa/router';
import { createRandom } from '@daa/spec';
import { describe, expect, it } from 'vitest';
import { cheapestPassed, growthNeeded, planSequence, testInSequence } from '../src/certify/sequence.ts';
import { evaluatePolicy, prepareDataset, replayPolicy, trainPolicy } from '../src/index.ts';
import { GOOD_POOL, recordSums } from './sums.ts';

describe('the sequence of tests', () => {
  const BETTER = 0.01;
  const COST_SHARES = [0.6, 0.4, 0.25, 0.15, 0.1, 0.05];

  /** The true loss of what is shipped in each trial. Policies err on nested sets of questions, as fitted ones do. */
  function shippedLosses(losses, trials) {
    const random = createRandom(1);
    const draw = (questions) => {
      const lots = Array.from({ length: questions }, random.next);
      const better = lots.filter((lot) => lot > 1 - BETTER).length;
      return losses.map((loss, policy) => {
        const worse = lots.filter((lot) => lot < loss + BETTER).length;
        return { questions, worse, better, costShare: COST_SHARES[policy] };
      });
    };
    return Array.from({ length: trials }, () => {
      const heldOut = draw(550);
      const winner = cheapestPassed(testInSequence(planSequence(draw(370), 0.02), heldOut, 0.02), heldOut);
      return winner && losses[winner.policy] * (1 - winner.premiumShare);
    });
  }

  it.each([
    ['all just over the bound', [0.0201, 0.0201, 0.0201, 0.0201, 0.0201, 0.0201]],
    ['rising through the bound', [0, 0.005, 0.015, 0.0201, 0.025, 0.04]],
    ['all at the bound when half is premium', [0.0402, 0.0402, 0.0402, 0.0402, 0.0402, 0.0402]],
  ])('ships a loss over the bound in at most one in twenty of 200 trials, with policies %s', (_name, losses) => {
    expect(shippedLosses(losses, 200).filter((loss) => loss > 0.02).length).toBeLessThanOrEqual(10);
  });

  it('nearly always certifies something when the policies are good', () => {
    const shipped = shippedLosses([0, 0, 0.003, 0.005, 0.01, 0.03], 50);
    expect(shipped.filter((loss) => loss !== undefined).length).toBeGreaterThanOrEqual(48);
  });

  it('stops at the first failure, however good a later policy looks', () => {
    const heldOut = [40, 0].map((worse) => ({ questions: 500, worse, better: 0, costShare: 0.1 }));
    const sequence = [0, 1].map((policy) => ({ policy, premiumShare: 0 }));
    expect(testInSequence(sequence, heldOut, 0.02)).toMatchObject([{ passed: false }]);
  });

  it('asks for enough questions to pass at the rates seen', () => {
    const seen = { questions: 100, worse: 4, better: 3, costShare: 0.2 };
    const growth = Math.ceil(growthNeeded([seen], 0.02));
    const grown = { questions: 100 * growth, worse: 4 * growth, better: 3 * growth, costShare: 0.2 };
    const passes = (performance) => testInSequence([{ policy: 0, premiumShare: 0.5 }], [performance], 0.02)[0].passed;
    expect([passes(seen), passes(grown)]).toEqual([false, true]);
    expect(growthNeeded([{ ...seen, worse: 20 }], 0.02)).toBeUndefined();
  });
});

describe('trainPolicy', async () => {
  const premium = 'big';
  const training = await trainPolicy(recordSums(700, GOOD_POOL), { premium });
  const unseen = recordSums(400, GOOD_POOL, 2);
  const served = (file) => policyFrom(parsePolicyFile(JSON.parse(JSON.stringify(file)), 'policy.json'));

  it('certifies a saving that holds on unseen questions', async () => {
    expect(training).toMatchObject({ status: 'certified', questions: { fitted: 280, heldOut: 420 } });
    const { certificate } = training.policy;
    expect(certificate).toMatchObject({ maxLoss: 0.02, confidence: 0.95, questions: 420, gradedBy: 'labels' });
    expect(certificate.maxDisagreement).toBeGreaterThan(0.01);
    expect(certificate.maxDisagreement).toBeLessThan(0.1);
    const result = await evaluatePolicy(unseen, { policy: served(training.policy) });
    expect(result.accuracyGap.value).toBeGreaterThan(-0.02);
    expect(result.costUsd).toBeLessThan(0.5 * result.premium.costUsd);
  });

  it('sends its premium share straight to the premium model, and starts its ladder on that mix', async () => {
    const file = { ...training.policy, premiumShare: 0.3 };
    const { ladder } = served(file);
    expect(ladder.settings[ladder.start].name).toMatch(/30% premium/);
    const { rows } = await evaluatePolicy(unseen, { policy: served(file) });
    const replayed = replayPolicy(await prepareDataset(unseen, { premium }), file, [...unseen.keys()]);
    expect(replayed).toMatchObject(rows.map(({ id, ...row }) => row));
    expect(rows.filter(({ called }) => called[0] === premium).length / rows.length).toBeCloseTo(0.3, 1);
  });

  it('decides the same when labels and unasked answers are altered', async () => {
    const policy = served(training.policy);
    const { rows } = await evaluatePolicy(unseen, { policy });
    const altered = unseen.map((question, index) => {
      const answers = Object.entries(question.answers).map(([model, answer]) => [
        model,
        { ...answer, correct: !answer.correct, ...(!rows[index].called.includes(model) && { text: 'Nonsense' }) },
      ]);
      return { ...question, tags: ['other'], expected: '0', answers: Object.fromEntries(answers) };
    });
    const again = await evaluatePolicy(altered, { policy });
    expect(again.rows).toEqual(rows.map((row) => ({ ...row, correct: !row.correct })));
  });

  it('counts copies of a prompt once, and says how many more questions it needs', async () => {
    const copies = recordSums(40, GOOD_POOL).flatMap((question) =>
      Array.from({ length: 20 }, (_, copy) => ({
        ...question,
        id: `${question.id}-${copy}`,
        messages: [{ role: 'user', content: question.messages[0].content + ' '.repeat(copy) }],
      })),
    );
    const result = await trainPolicy(copies, { premium });
    expect(result).toMatchObject({ status: 'premium-only', questions: { fitted: 320, heldOut: 24, copies: 456 } });
    expect(result.note).toContain(`About ${result.moreQuestions} more questions`);
  });

  it.each([
    ['useless cheap models', recordSums(300, { big: [0.02, 0.01], small: [0.6, 0.002] }), /unlikely/],
    ['no cheap model', recordSums(300, { big: [0.02, 0.01] }), /no model that could be cheaper/],
    ['three questions', recordSums(3, GOOD_POOL), /too few.*about \d+ more/],
  ])('stays with premium, and says why, given %s', async (_name, questions, reason) => {
    const { policy, note } = await trainPolicy(questions, { premium });
    expect([policy.start ?? null, policy.certificate]).toEqual([null, undefined]);
    expect(note).toMatch(reason);
  });

  it('labels an uncertified policy, and gives it no certificate', async () => {
    const { status, policy } = await trainPolicy(recordSums(100, GOOD_POOL), { premium, uncertified: true });
    expect([status, policy.kind, policy.certificate]).toEqual(['uncertified', 'learned', undefined]);
    expect(policy.note).toMatch(/^NOT CERTIFIED/);
  });

  it('bounds disagreement where there are no labels', async () => {
    const questions = recordSums(300, GOOD_POOL);
    for (const { answers } of questions) for (const answer of Object.values(answers)) delete answer.correct;
    const { policy, note } = await trainPolicy(questions, { premium, maxLoss: 0.1 });
    expect(policy.certificate.gradedBy).toBe('premium-agreement');
    expect(note).toContain('differs from big on at most 10.0%');
  });

  it('says which disagreements need a grade, and grading them lowers the cost', async () => {
    const unlabelled = recordSums(700, { big: [0, 0.01], small: [0.05, 0.0003] });
    for (const { answers } of unlabelled) for (const answer of Object.values(answers)) delete answer.correct;
    const before = await trainPolicy(unlabelled, { premium });
    expect(before.grading.disagreements).toBeLessThanOrEqual(59);
    expect(before.notes.join()).toContain(`${before.grading.disagreements} disagreements need a grade`);
    for (const { answers } of unlabelled.filter(({ id }) => before.grading.ids.includes(id)))
      for (const answer of Object.values(answers)) answer.correct = true;
    expect((await trainPolicy(unlabelled, { premium })).costUsd).toBeLessThan(before.costUsd / 2);
  });

  it('keeps every setting in a ladder, dearest first, and knows unfamiliar work', () => {
    const { ladder } = served(training.policy);
    const costs = ladder.settings.map(({ cost }) => cost);
    expect(costs).toEqual(costs.toSorted((first, second) => second - first));
    expect([costs[0], costs.length > 6, ladder.start > 0]).toEqual([1, true, true]);
    expect(unseen.filter(ladder.isFamiliar).length).toBeGreaterThan(390);
    const content = 'Wie viel Paracetamol bekommt ein Kind mit 20 kg?';
    expect(ladder.isFamiliar({ messages: [{ role: 'user', content }] })).toBe(false);
    expect(JSON.stringify(training.policy)).not.toMatch(/what is/i);
  });

  it('says when it is evaluated on its own training questions', async () => {
    const policy = served(training.policy);
    const again = await evaluatePolicy([...recordSums(30, GOOD_POOL), ...unseen.slice(0, 20)], { policy });
    expect(again.trainingQuestions).toBe(30);
    expect(again.notes[0]).toContain('trained on 30 of these 50 questions');
  });

  it('refuses a loss given in points', async () => {
    await expect(trainPolicy(unseen, { premium, maxLoss: 2 })).rejects.toThrow('maxLoss: expected a fraction');
  });
});
