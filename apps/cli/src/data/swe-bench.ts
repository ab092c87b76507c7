import { join } from 'node:path';
import { readJson } from '@daa/io';
import type { DataSource, RecordedTask } from '@daa/spec';
import { mean } from '@daa/stats/maths';
import { z } from 'zod';

/**
 * The SHA-256 of each model's results under the OpenHands agent. Three models are left out: GLM-5 and Qwen3-Coder-Next
 * lack over 5% of their costs, and Gemini-3.1-Pro's results do not add up to its published score.
 */
const MODELS: Record<string, string> = {
  'DeepSeek-V3.2-Reasoner': '8045f4239a50a1872ee2e3455c45c818ac03ebb368050fbd9f289b685da1945a',
  'DeepSeek-V4-Pro': 'b4052704e832dadaec09ea1a9eea1214a0a11e1c901d529006ff958f91386531',
  'GLM-4.7': '3dde316a318464c62a4993868d824cb7ccb2452e293cfc2f3ed2d5efa45caf73',
  'GLM-5.1': 'a22bfb945253dd5bd7e5e6024e672e54e24ac177f4e87b94ad142858b4db9074',
  'GPT-5.2': '3bbbc6db1cb5173635be06400d4feaf398e28d8148bbeb913f8904bada61a786',
  'GPT-5.2-Codex': 'e09579cecdcd604113a912637259c3dc41396d70df410a6eb0e9bb41733ad368',
  'GPT-5.4': '3f94acb9e44523591dbe4816abb29d63e48cb3a9a34afe6864a26ac265499c36',
  'GPT-5.5': '011072bcc49539fcba546ab5c2a2e37163fcbb88c2c45f6233cc1620f3f9fbda',
  'Gemini-3-Flash': 'b46ec6cbfb79066dcad773666d4b9b96d6a97551c5e1155ea92eb9d1cf06dbe9',
  'Gemini-3-Pro': '353ab4b5166c1d61c6611b24276db3fc31977fdfa46f7912fdc486527cc1cd90',
  'Gemini-3.5-Flash': '5b90406b30ccbad4bc6dd070c0f7fa0edb4a23a1ff2863e4965231650b162e45',
  'Kimi-K2-Thinking': 'e8949588c77fd951bee0e6c595d0d4e6f87d2ccc31d19723afcbba20fcb31d1a',
  'Kimi-K2.5': '0a67c9efedc1bb60b65a29bb4b659ee824dafc8e820d34a00eac817b4e2946f8',
  'Kimi-K2.6': '2b63414395d8796ca30f65d7ddfe563f3fb7e9dd71e9a705ffc71a2e3916ff5d',
  'MiniMax-M2.1': '33b17a0308d8e2cd4d814bb7d1a9e2c1302c77da9a682e5248b9bb700228f66a',
  'MiniMax-M2.5': 'c546486f14109ee5d415f4c5fa67178dcd479116f923eb67a023ec735511a45f',
  'MiniMax-M2.7': '8b05d94e4bbb7cf1cc723c5275d7bb9a69d255f2bf49975eb8e497e05119693d',
  'MiniMax-M3': '84e20e0b954f323662ee37506d1ef366d52fcc90818b55e6ff9ce81ac76d6311',
  'Nemotron-3-Nano': 'e04b891ff2d857be0c1b87c5e74935c80d15fff2578d774f9a66d14d937ed5e1',
  'Nemotron-3-Super': 'd878236161c46fcc6f180e152884f212c4d7479a80903acc6764852d00eaa0ff',
  'Qwen3-Coder-480B': '51f29866711c10d7005f13babd2c3dc36226c6cec96a68d70b72950df03261dc',
  'Qwen3.5-Flash': 'd26e49f823806bb240b70761f579e973ec11cc04c0c3419002cc61b410ea7c09',
  'Qwen3.6-Plus': '4799bb9c9c7e53550aacb72745a4a381f94f03aee57586940781a4137a9427fc',
  'Trinity-Large-Thinking': '220dba3e5a576d906738da6dc705662745b1472592cefaf25a5b5163259d27b0',
  'claude-fable-5': 'cef2e446a3d887e00ce4f44c2c2441a8954d17627a8bfb1549a7820e645799a2',
  'claude-opus-4-5': '72828a5f1aba2dbd3ac502eb034a07f8411908bdc39511b6ac701b44c48cde07',
  'claude-opus-4-6': 'efcf2f171f86d9e09236462ab270ef53817f6ead6070a356098144e2a497d427',
  'claude-opus-4-7': '443bfc4f0d5c3ca442aae7a19d56135d014b9da6f16f3cd724782a4e4823b8c2',
  'claude-opus-4-8': 'bd5ba07357b4d95109e2197097c81b89afc190a82c7474f09524212d99e81b82',
  'claude-sonnet-4-5': '0831476473756f97cbbb38baaac0c1e74a01de796d63c21ceb7128ceb4930cfa',
  'claude-sonnet-4-6': '332263fa58182c784ba58029c4f58670c481bc5160a0de5a5875d45516ebf77b',
};

const resultsSchema = z.record(z.string(), z.object({ cost: z.number().nullable(), resolved: z.boolean().nullable() }));

const resultsPath = (model: string): string => `results/${model}/instance_results/swe-bench.json`;

export const sweBenchSource: DataSource = {
  name: 'swe-bench',
  repository: 'OpenHands/openhands-index-results',
  commit: '3015ac612e7196f428e6e8a3948965d32d9a3331',
  licence: 'MIT, by its README',
  files: Object.entries(MODELS).map(([model, sha256]) => ({ path: resultsPath(model), sha256 })),
};

/** Upstream holds no text of the issues, so a task's prompt is its id. A missing cost is the model's mean, never zero. */
export async function sweBenchRecording(folder: string, models = Object.keys(MODELS)): Promise<RecordedTask[]> {
  const tasks = new Map<string, RecordedTask>();
  for (const model of models) {
    const results = Object.entries(await readJson(join(folder, resultsPath(model)), resultsSchema));
    const meanCost = mean(results.flatMap(([, { cost }]) => cost || []));
    for (const [id, { cost, resolved }] of results) {
      const tags = [id.replace(/-\d+$/, '').replace('__', '/')];
      const task = tasks.get(id) ?? { id, group: id, messages: [{ role: 'user', content: id }], tags, runs: {} };
      task.runs[model] = [{ success: resolved === true, costUsd: cost || meanCost }];
      tasks.set(id, task);
    }
  }
  return [...tasks.values()];
}
