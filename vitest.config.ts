import { defineConfig } from 'vitest/config';

// Tests import the other packages' source, so they need no build.
const conditions = ['@daa/source'];

export default defineConfig({
  ssr: { resolve: { conditions } },
  test: {
    include: ['test/**/*.test.ts'],
    execArgv: conditions.map((condition) => `--conditions=${condition}`),
    env: { ORT_DISABLE_TELEMETRY: '1' },
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 1,
  },
});
