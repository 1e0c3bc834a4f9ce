import { openCheckout } from '../checkout/checkout.ts';
import { type CheckOutcome, runCheck } from '../checks/run-check.ts';
import type { RedProof } from '../job/observations.ts';
import { fetchContents } from '../snapshot/patch.ts';
import { restoreFiles } from '../snapshot/restore-files.ts';
import { reversed, type Snapshot } from '../snapshot/snapshot.ts';
import { oneLine } from '../system/text.ts';
import { taskChanges } from '../verdict/changes.ts';
import { needsRedProof } from '../verdict/verdict.ts';
import { testOrCheckScriptMatcher } from '../verdict/weakened-tests.ts';
import { environmentFor, type OpenExecution } from './launcher.ts';

/** Runs the contract's checks and, with `expect_red`, proves that they can fail. `after` is the workspace after the worker. */
export async function recordChecks(execution: OpenExecution, after: Snapshot): Promise<void> {
  const { job, host, journal } = execution;
  await runChecks(execution, 'Checking', (checks) => journal.record({ checks }));

  if (needsRedProof(journal.observations, job.plan.contract) && !host.cancel?.aborted)
    journal.record({ red: await proveRed(execution, after) });
}

/** Runs every check, also after one has failed. `onProgress` gets the outcomes so far. */
async function runChecks(execution: OpenExecution, label: string, onProgress?: (outcomes: CheckOutcome[]) => void) {
  const { job, host, launcher, checkout } = execution;
  const env = environmentFor(execution);
  const defaultTimeoutSeconds = job.plan.config.checkTimeoutSeconds;
  const context = { root: checkout.root, env, defaultTimeoutSeconds, launch: launcher.launch };

  const outcomes: CheckOutcome[] = [];
  for (const check of job.plan.contract.checks) {
    if (host.cancel?.aborted) break;

    launcher.announce(`${label}: ${oneLine(check.command)}`);
    const { names: _, ...outcome } = await runCheck(check, context);
    launcher.announce(`The check ${outcome.failure?.reason ?? 'passed'}`);
    outcomes.push(outcome);
    onProgress?.([...outcomes]);
  }
  return outcomes;
}

/**
 * Runs the checks on the task's tests without its code, in a clean checkout. A failure there proves something only if
 * they can pass there at all, so they are then run once more with the code put in.
 */
async function proveRed(execution: OpenExecution, after: Snapshot): Promise<RedProof> {
  const { job, journal } = execution;
  const { leadEdits, changes } = journal.observations;
  const isTest = testOrCheckScriptMatcher(job.plan);
  const code = taskChanges(job.earlierWork, [...leadEdits, ...changes], after, job).filter(({ path }) => !isTest(path));
  await fetchContents(code, after);

  const clean = openCheckout(job.cleanCheckout);
  const inClean = { ...execution, checkout: clean };
  clean.fill(after);
  restoreFiles({ workspace: clean.root, hooksFolder: null }, code.map(reversed));
  const withoutCode = await runChecks(inClean, 'Without the new code');
  if (withoutCode.every(({ failure }) => failure === null)) return { withoutCode, withCode: [] };

  // From the start, since a build tool that goes by file times could take the old code's output for current.
  clean.fill(after);
  return { withoutCode, withCode: await runChecks(inClean, 'With it, in the same kind of copy') };
}
