import type { CheckOutcome } from '../checks/outcome.ts';
import { runCheck } from '../checks/run-check.ts';
import { oneLine } from '../system/text.ts';
import type { RunConsole } from './console.ts';
import { environmentFor } from './environment.ts';
import type { Job } from './job.ts';

export interface CheckRound {
  root: string;
  cancel: AbortSignal;
  label?: string;
  env?: NodeJS.ProcessEnv;
}

/** Runs all of a contract's checks, also after one has failed, and gives each outcome as it comes. */
export async function* runChecks(
  job: Job,
  runConsole: RunConsole,
  { root, cancel, label = 'Checking', env }: CheckRound,
): AsyncGenerator<CheckOutcome> {
  const { contract, config } = job.plan;
  const context = {
    root,
    env: { ...environmentFor(job, root), ...env },
    defaultTimeoutSeconds: config.checkTimeoutSeconds,
    launch: runConsole.launch,
  };

  for (const check of contract.checks) {
    if (cancel.aborted) return;

    runConsole.announce(`${label}: ${oneLine(check.command)}`);
    const outcome = await runCheck(check, context);
    runConsole.announce(`The check ${outcome.failure?.reason ?? 'passed'}`);
    yield outcome;
  }
}
