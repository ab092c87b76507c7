import { readRecording } from '@daa/spec/files';
import { fitPolicies, prepareDataset, replayPolicy } from '@daa/training';

const [path, premium] = process.argv.slice(2);
const dataset = await prepareDataset(await readRecording(path), { premium });
const rows = [...dataset.rows.keys()];
const unseen = rows.filter((row) => row % 4 === 0);
const fitted = rows.filter((row) => row % 4 !== 0);

for (const file of await fitPolicies(dataset, fitted, { seed: 1, costWeights: [0.1, 0.5] })) {
  const right = replayPolicy(dataset, file, unseen).filter(({ correct }) => correct);
  console.log(file.plan.costWeight, file.estimate.accuracy, right.length / unseen.length);
}
