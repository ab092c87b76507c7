import { ACTIONS, BASELINES, evaluatePolicy, solveOptimum, type SimOptions, type SimPolicy } from '@daa/sim';

const options: SimOptions = { preset: 'tables', costWeight: 0.5 };
const sample = { episodes: 2000, seed: 1 };
const everyFourth: SimPolicy = ({ step }) => (step % 4 === 3 ? ACTIONS.verify : ACTIONS.economy);

for (const [name, policy] of Object.entries({ premium: BASELINES.premium, everyFourth })) {
  const { accuracy, cost, reward } = evaluatePolicy(policy, options, sample);
  console.log(name, { accuracy, cost, reward });
}
console.log('optimum', solveOptimum(options).expected);
