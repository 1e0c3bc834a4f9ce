import { defineConfig } from 'vitest/config';

const QUICK = 'test/**/*.quick.test.js';
/** Each of these has a configuration and an npm script of its own. */
const OTHER_SUITES = [
  'test/agents/**',
  'test/browser/**',
  'test/list-tools/**',
  'test/package/**',
  'test/reftable/**',
  'test/runners/**',
];
const TIMEOUTS = { testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    maxWorkers: 3,
    projects: [
      // Rules and parsers, imported from the source. `npm run test:quick` runs these alone, and builds nothing.
      {
        test: {
          ...TIMEOUTS,
          name: 'quick',
          include: [QUICK],
          // The files share their processes, since loading the source for each would take longer than its tests.
          isolate: false,
          unstubEnvs: true,
          // A quick test that starts the command fails at once, whether or not there happens to be a build.
          env: { AGENTCTL_TEST_BIN: '/quick-tests-cannot-start-the-built-command' },
        },
      },
      { test: { ...TIMEOUTS, name: 'slow', include: ['test/**/*.test.js'], exclude: [QUICK, ...OTHER_SUITES] } },
    ],
  },
});
