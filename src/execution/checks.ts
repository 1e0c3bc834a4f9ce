import fs from 'node:fs';
import path from 'node:path';
import { whyCannotStart } from '../checks/cannot-start.ts';
import { type CheckRun, runCheck } from '../checks/run-check.ts';
import { CONFIG_FILE } from '../config/config.ts';
import { visibleChecks } from '../contract/contract.ts';
import { isCombinedCheck, isProofOn } from '../job/plan.ts';
import { type Checked, type CheckRunner, HELD_OUT_CHECK, outcomeOf } from '../proof/index.ts';
import { oneLine } from '../system/text.ts';
import { environmentFor, type OpenExecution } from './launcher.ts';

/** The output of held-out checks, which stays in the run's folder and out of its log. */
const HOLDOUT_LOG = 'holdout.log';

/** Runs every visible check on the work, also after one has failed. `judge` may overrule an exit code in the journal. */
export async function recordChecks(
  execution: OpenExecution,
  judge = (checked: Checked) => checked,
): Promise<Checked[]> {
  const { job, host, journal, checkout } = execution;
  const checked: Checked[] = [];

  for (const check of visibleChecks(job.plan.contract.checks)) {
    if (host.cancel?.aborted) break;

    const run = await checkRunner(execution)(check, checkout, 'Checking');
    // The work has passed this check in its own worktree, so what the new one lacks is not its fault.
    const hasPassed = isCombinedCheck(job.plan) || job.plan.flow?.checksPassedWork;
    checked.push({ check, run: hasPassed ? markIfCannotStart(execution, run) : run });
    journal.record({ checks: checked.map((one) => outcomeOf(judge(one).run)) });
  }
  return checked;
}

/** A new worktree may lack what the user's workspace has, and no worker can mend that. */
export function markIfCannotStart({ job, checkout: { root, repository } }: OpenExecution, run: CheckRun): CheckRun {
  const why = repository && whyCannotStart(run, { root, tree: job.plan.tree, repository });
  if (!why) return run;

  const advice = `Install what it needs in your own checkout, or add it to \`copy\` or \`setup\` in ${CONFIG_FILE}`;
  return { ...run, failure: { code: 'CHECK_SETUP', reason: `cannot start in the worktree: it ${why}. ${advice}` } };
}

export function checkRunner(execution: OpenExecution): CheckRunner {
  const { job, launcher } = execution;

  return async (check, checkout, label, isSetup = false) => {
    const isHeldOut = check.holdout !== undefined;
    launcher.announce(`${label}: ${isHeldOut ? HELD_OUT_CHECK : oneLine(check.command)}`);
    // A clean checkout is a copy of the run's own, which may be a copy of the user's.
    const command = checkout.relocate(execution.checkout.relocate(check.command));
    const env = environmentFor(execution);
    const isFlowsSetup = job.plan.flow?.setup?.some(({ command }) => command.trim() === check.command.trim());
    const run = await runCheck(
      { ...check, command },
      {
        root: checkout.root,
        env: checkout === execution.checkout ? env : { ...env, ...checkout.environment(env), PWD: checkout.root },
        defaultTimeoutSeconds: job.plan.config.checkTimeoutSeconds,
        launch: launcher.launchFor(isHeldOut ? 'held-out' : isSetup || isFlowsSetup ? 'setup' : 'check', checkout),
        asksForNames: isProofOn(job.plan),
      },
    );

    const ending = run.failure?.reason ?? 'passed';
    if (isHeldOut)
      fs.appendFileSync(path.join(job.folder, HOLDOUT_LOG), `$ ${check.command}\n${run.outputTail}\nIt ${ending}.\n`);
    else launcher.announce(`The check ${ending}`);
    return { ...run, command: check.command };
  };
}
