import { createNetwork, createRandom, networkSchema } from '@daa/policy-ppo';

// One linear layer, whose outputs are two logits and the value. Real weights come from training.
const weights = networkSchema.parse({
  version: 1,
  featureCount: 2,
  actionCount: 2,
  layers: [{ weights: [2, 0, 1, 0, 2, 1], biases: [0, 0, 0] }],
});
const network = createNetwork(weights);

console.log(network.act([1, 0])); // 0, the likeliest action
console.log(network.act([1, 0], [0, 1])); // 1, since the mask forbids 0
console.log(network.act([1, 0], undefined, createRandom(1))); // sampled
console.log(network.probabilities([1, 0]), network.evaluate([1, 0]).value);
