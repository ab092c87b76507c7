// Does the trial of whole runs notice cheap steps that double a run's length? Simulated, through createArbitrator.
// Usage: node --conditions=@daa/source tools/run-trial.ts [RUNS] [FIRST_SEED] [SEEDS]
import { createArbitrator } from '@daa/core';
import { formatPercent } from '@daa/report';
import { simulateLiveRuns } from '@daa/test-support/runs';

const [runs = 1000, firstSeed = 1, seeds = 10] = process.argv.slice(2).map(Number);
const SCENARIOS = {
  'Runs double, no trial': { progress: 0.5, priceShare: 0.3, premiumShare: 0 },
  'Runs double': { progress: 0.5, priceShare: 0.3, premiumShare: undefined },
  'Runs double, models at 3%': { progress: 0.5, priceShare: 0.03, premiumShare: undefined },
  'Same length, models at 3%': { progress: 1, priceShare: 0.03, premiumShare: undefined },
};

console.log('| Scenario | Median cost | Highest | In retreat | Premium arm |\n|---|---|---|---|---|');
for (const [name, { premiumShare, ...scenario }] of Object.entries(SCENARIOS)) {
  const costs: number[] = [];
  let [retreats, premiumRuns] = [0, 0];
  for (let seed = firstSeed; seed < firstSeed + seeds; seed++) {
    const { arbitrator, costShare } = await simulateLiveRuns(
      (options) => createArbitrator({ ...options, trial: { premiumShare } }),
      { ...scenario, runs, seed },
    );
    const { retreat, premium } = await arbitrator.trial();
    costs.push(costShare);
    retreats += Number(retreat !== undefined);
    premiumRuns += premium.runs;
  }
  costs.sort((first, second) => first - second);
  const [median, highest, share] = [costs[seeds >> 1]!, costs.at(-1)!, premiumRuns / runs / seeds].map((each) =>
    formatPercent(each),
  );
  console.log(`| ${name} | ${median} | ${highest} | ${retreats} of ${seeds} | ${share} |`);
}
