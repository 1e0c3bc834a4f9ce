import type { PipelineSettings } from './pipeline.ts';
import type { Config } from './schema.ts';

/* Apart from the schemas, because every hook loads a plan and must not wait for zod. */

export function defaultConfig(): Config {
  return {
    defaultWorker: 'agy',
    workers: {},
    contractsDir: 'docs/software-engineering-agent/agent_prompt',
    maxAttempts: 3,
    graceSeconds: 15,
    idleSeconds: null,
    checkTimeoutSeconds: 900,
    maxWaitSeconds: 6 * 60 * 60,
    fallback: [],
    testPatterns: [],
    protected: [],
    ignore: [],
    notify: [],
    guards: { worker: false, lead: false, relatedTests: null, stopRetries: 2 },
    pipeline: defaultPipeline(),
    phases: { validate: null, reading: [], commitTimeoutSeconds: 120 },
  };
}

function defaultPipeline(): PipelineSettings {
  return {
    concurrency: 2,
    copy: [],
    setup: [],
    verify: [],
    qa: false,
    reviewer: null,
    merger: null,
    planner: null,
    critic: null,
    approval: 'human',
    escalations: 'human',
    land: 'merge',
    base: null,
    gitTimeoutSeconds: 120,
  };
}
