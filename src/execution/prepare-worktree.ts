import path from 'node:path';
import { openCheckout } from '../checkout/open.ts';
import { matchCopyPatterns, unmatchedCopyWarnings } from '../checkout/provision.ts';
import type { Worktree } from '../checkout/worktree.ts';
import { type Setup, setupOf } from '../checkout/worktree-setup.ts';
import { isReportTask } from '../contract/contract.ts';
import { listDocumentsIn } from '../contract/list-entry.ts';
import { compileScope } from '../contract/scope.ts';
import type { Job } from '../job/job.ts';
import type { WorktreeStart } from '../job/observations.ts';
import { outcomeOf } from '../proof/index.ts';
import { compareSnapshots } from '../snapshot/compare.ts';
import { mergeChanges, withMergeMarkers } from '../snapshot/merge.ts';
import { keepCopies, restoreFiles } from '../snapshot/restore-files.ts';
import { type Change, pathsOf, reversed, type Snapshot } from '../snapshot/snapshot.ts';
import { isEnvFile } from '../snapshot/special-files.ts';
import { retakeSnapshot, takeSnapshot, takeTreeSnapshot } from '../snapshot/take.ts';
import { unique } from '../system/collections.ts';
import { warningsFrom } from '../system/errors.ts';
import { relativePath } from '../system/paths.ts';
import { storePath } from '../system/store.ts';
import { listSome } from '../system/text.ts';
import { describeCheck } from '../verdict/verdict.ts';
import { checkRunner } from './checks.ts';
import type { Execution } from './execution.ts';
import { Launcher } from './launcher.ts';

/** What a task's worktree needs before a run. */
export type Preparation =
  /** `work` is what the task has done so far, which is merged into the new worktree. */
  { kind: 'create'; work: Change[] } | { kind: 'reuse'; runsSetup: boolean };

/** False if the setup failed or was cancelled. The journal then says why. */
export async function prepareWorktree(execution: Execution, preparation: Preparation): Promise<boolean> {
  const { job, journal } = execution;
  const { config, contract } = job.plan;
  if (job.worktree === null) throw new Error('The job has no worktree.');
  const worktree = openCheckout(job.worktree);

  if (preparation.kind === 'reuse') {
    worktree.copies.copyUsersChanges(matchCopyPatterns(worktree.repository, config.copy).entries);
    return !preparation.runsSetup || runSetup(execution, worktree, setupFor(execution, worktree));
  }

  // A reader gets a copy without dependencies anyway.
  const runsChecks = !isReportTask(contract.taskType) || preparation.work.length > 0;
  const source = await takeTreeSnapshot(worktree.repository, prefixOf(worktree), config.ignore);
  const documents = listDocumentsIn(worktree.repository, prefixOf(worktree), contract.taskList);
  const copy = [...config.copy, ...documents, ...ignoredWorkIn(source, prefixOf(worktree), job, preparation.work)];
  const withDependencies = runsChecks && config.setup.length === 0;
  const unmatched = await worktree.createFromWorkspace(source, { copy, withDependencies });
  journal.record({ warnings: unmatchedCopyWarnings(worktree.repository, unmatched) });

  const base = preparation.work.length === 0 ? undefined : await takeSnapshot(worktree.root, config.ignore);
  const start = await carryWork(execution, preparation.work, base);

  const setup = runsChecks ? setupFor(execution, worktree) : { commands: [], isRequired: false };
  const beforeSetup = base && setup.commands.length > 0 ? await retakeSnapshot(base) : undefined;
  // A conflict in a file that the setup reads is for the worker to resolve.
  const isRequired = setup.isRequired && start.conflicts.length === 0;
  if (!(await runSetup(execution, worktree, { ...setup, isRequired }))) return false;
  if (beforeSetup) start.setupChanges = compareSnapshots(beforeSetup, await retakeSnapshot(beforeSetup));

  journal.record({ worktreeStart: start, snapshots: { source: source.id, ...(base && { base: base.id }) } });
  return true;
}

/** Merges the task's earlier work into its new worktree. What cannot be merged at all is kept for a person. */
async function carryWork(
  { job, journal }: Execution,
  work: Change[],
  base: Snapshot | undefined,
): Promise<WorktreeStart> {
  if (base === undefined) return { carried: [], conflicts: [], dropped: [], setupChanges: [] };

  const { changes: carried, conflicts } = await mergeChanges(work, base);
  restoreFiles(base, carried);
  const dropped = conflicts.filter((file) => !pathsOf(carried).includes(file));

  const folder = storePath('kept', job.plan.runId);
  const kept = keepCopies(work.filter(({ path: file }) => dropped.includes(file)).map(reversed), folder);
  const message = `The task's version of ${listSome(kept)} could not be merged with yours. That is kept in ${folder}`;
  journal.record({ warnings: warningsFrom({ FILES_KEPT: kept.length > 0 && message }) });
  return { carried, conflicts: unique([...conflicts, ...withMergeMarkers(carried)]), dropped, setupChanges: [] };
}

const prefixOf = ({ tree, root }: Worktree) => relativePath(tree, root);

/** The ignored files that the task may change, or has changed. Without them, its version could never be merged. */
function ignoredWorkIn(source: Snapshot, prefix: string, { plan }: Job, work: Change[]): string[] {
  const named = plan.contract.scope.filter(compileScope(plan.contract).namesLiterally);
  const files = [...named, ...pathsOf(work)].map((file) => path.posix.join(prefix, file));
  return files.filter((file) => source.files.get(file)?.ignored);
}

function setupFor({ job: { plan }, host }: Execution, worktree: Worktree): Setup {
  const folders = ['.', ...plan.contract.checks.map(({ cwd }) => cwd)].map((cwd) =>
    path.posix.join(prefixOf(worktree), cwd),
  );
  return setupOf(worktree, plan.config.setup, folders, host.env);
}

async function runSetup(execution: Execution, worktree: Worktree, { commands, isRequired }: Setup) {
  const { host, journal } = execution;
  if (commands.length === 0) return true;

  host.onStage?.('checking');
  journal.record({ envFiles: execution.job.plan.config.copy.filter(isEnvFile) });
  const launcher = new Launcher(execution);
  const checkout = openCheckout({ kind: 'worktree', folder: worktree.tree, repository: worktree.repository });
  try {
    await launcher.probeSandbox(checkout);
    for (const command of commands) {
      const run = await checkRunner({ ...execution, launcher, checkout })(
        command,
        checkout,
        'Setting up the worktree',
        true,
      );
      if (host.cancel?.aborted) return false;
      if (run.failure === null) continue;

      if (isRequired) {
        const reason = `${run.failure.reason}. It is the worktree's \`setup\`, so no worker was started`;
        journal.record({ checks: [{ ...outcomeOf(run), failure: { code: 'CHECK_SETUP', reason } }], isComplete: true });
        return false;
      }
      journal.record({ warnings: [{ code: 'SETUP_FAILED', message: `In the worktree, ${describeCheck(run)}.` }] });
    }
    return true;
  } finally {
    launcher.close();
  }
}
