import { verifyAndRetry } from '@daa/retry';

const drafts = ['6 × 7 = 48', '6 × 7 = 42'];

const result = await verifyAndRetry({
  output: '6 × 7 = 36',
  verify: (text) => (text.endsWith('42') ? { error: 0 } : { error: 1, critique: 'the product is wrong' }),
  // A real program sends `critique` to a model here.
  revise: ({ retry }) => drafts[retry - 1]!,
});

console.log(result.status, result.output); // approved 6 × 7 = 42
