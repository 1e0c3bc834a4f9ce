import type { Worktree } from '../../../checkout/worktree.ts';
import { setupOf } from '../../../checkout/worktree-setup.ts';
import type { Config } from '../../../config/config.ts';
import type { Check } from '../../../contract/contract.ts';
import type { PlanTask } from '../../../ledger/pipeline/tasks.ts';
import type { TaskName } from '../../../ledger/tasks.ts';
import type { SealedResult } from '../../../runs/sealed.ts';
import type { Warning } from '../../../system/errors.ts';
import { openCycle } from '../../runtime/cycles.ts';
import type { FlowRunOptions, RunDriver } from '../../runtime/driver.ts';
import { checksAlone, sandboxOfPlan, writeContract } from '../contracts.ts';
import { SCHEDULER } from '../names.ts';
import { combinedProof, heldOutWarnings } from '../proof.ts';
import type { RunSettings } from '../stage-work.ts';
import { failedInstallWarning } from './provisions.ts';

interface NewWorktreeCheck {
  /** What its runs are counted on. */
  name: TaskName;
  titles: { setup: string; checks: string };
  planId: string;
  /** Those whose work the worktree holds. */
  tasks: PlanTask[];
  checks: Check[];
  /** The commit on which a known failure must fail too. */
  oldCode: string;
  config: Config;
  driver: RunDriver;
  runOptions(settings: RunSettings): FlowRunOptions;
  warn(warnings: Warning[]): void;
}

/** Sets up the new worktree of a batch or a landing, and runs the checks there. Returns the run that decides. */
export async function checkNewWorktree(checkout: Worktree, request: NewWorktreeCheck): Promise<SealedResult> {
  const { name, titles, tasks, checks, config } = request;
  const run = async (title: string, toRun: Check[], { keys = {}, settings = {} } = {}) => {
    openCycle(name, SCHEDULER, `${title}.`);
    const sandbox = sandboxOfPlan(request.planId);
    const fields = { ...checksAlone(toRun), ...keys, workspace: checkout.root, title, sandbox };
    const contract = writeContract(name, fields, 'Run the checks on the combined tree.');
    const result = await request.driver.run(contract, {}, request.runOptions(settings));
    request.warn(heldOutWarnings(toRun, result));
    return result;
  };

  const folders = [...tasks.map(({ spec }) => spec.folder || '.'), ...checks.map(({ cwd }) => cwd)];
  const { commands, isRequired } = setupOf(checkout, config.pipeline.setup, folders);
  const asSetup = { settings: { setup: commands } };
  const proof = combinedProof(tasks, config, request.oldCode);
  // A second checkout gets the dependencies that are there when the run begins.
  const needsSecondCheckout = proof.settings.proofBase !== undefined || checks.some(({ holdout }) => holdout);
  if (isRequired && !needsSecondCheckout) return run(titles.checks, [...commands, ...checks], asSetup);

  const prepared = commands.length === 0 ? undefined : await run(titles.setup, commands, asSetup);
  if (prepared?.deliverable === false) {
    if (isRequired) return prepared;
    request.warn([failedInstallWarning(prepared)]);
  }
  return run(titles.checks, checks, proof);
}
