import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    root: import.meta.dirname,
    include: ['*.test.js'],
    testTimeout: 180_000,
    // Much of the time goes to waiting for time limits.
    maxWorkers: 2,
  },
});
