import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { root: import.meta.dirname, testTimeout: 900_000, hookTimeout: 900_000, maxWorkers: 2 },
});
