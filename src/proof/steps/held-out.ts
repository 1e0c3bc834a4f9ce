import path from 'node:path';
import type { Check } from '../../contract/contract.ts';
import { storeFile } from '../../snapshot/capture.ts';
import { type FileState, pathsOf } from '../../snapshot/snapshot.ts';
import { walk } from '../../snapshot/walk.ts';
import { unique } from '../../system/collections.ts';
import { usageError } from '../../system/errors.ts';
import { isFolder } from '../../system/paths.ts';
import { listSome, plural } from '../../system/text.ts';
import { tallyOf } from '../compare-runs.ts';
import { type Finding, type Proving, unproved, weakened } from '../findings.ts';
import { PROJECT_FILE, SHELL_FILE } from '../roles/file-names.ts';
import { weakensBuildFile } from '../roles/sort-changes.ts';
import { isRunnerFile, type SortedFile, withOldTests } from '../sort-work.ts';
import { type Checked, hasFailed, type Work } from '../work.ts';
import { failureInCleanCheckout } from './clean-patch.ts';
import { cannotTell } from './control.ts';

/** Stands in for the command in results and logs, which the next worker can read. */
export const HELD_OUT_CHECK = '(a held-out check)';

/** Stores the held-out files before the worker starts, so that an edit to them changes nothing. */
export function storeHoldouts(checks: readonly Check[]): Work['holdouts'] {
  const filesIn = (folder: string) => {
    if (!isFolder(folder))
      throw usageError('CONTRACT_INVALID', 'A held-out folder is gone.', 'Restore it, and repeat the command.');
    return walk({ workspace: folder }).found.flatMap(({ path: file }): [string, FileState][] => {
      const state = storeFile(path.join(folder, file));
      return state === null ? [] : [[file, state]];
    });
  };
  return new Map(
    unique(checks.flatMap(({ holdout }) => holdout ?? [])).map((folder) => [folder, new Map(filesIn(folder))]),
  );
}

/** Runs each held-out check in a clean checkout, with its folder laid over the new code. */
export async function runHeldOutChecks(
  proving: Pick<Proving, 'work' | 'sorted' | 'cleanRuns' | 'checked'>,
): Promise<Finding> {
  const { work, cleanRuns } = proving;
  const heldOut: Checked[] = [];
  const runnerFiles = proving.sorted.tests.filter(couldHideTests);
  let needsRunnerFiles = false;

  try {
    for (const check of work.contract.checks) {
      const files = check.holdout === undefined ? undefined : work.holdouts.get(check.holdout);
      if (files === undefined) continue;

      const checked = await (check.once
        ? cleanRuns.run('Checking', files, [check])
        : cleanRuns.expectingPass('Checking', files, [check]));
      heldOut.push(...checked);
      if (check.once || runnerFiles.length === 0 || checked.some(hasFailed)) continue;

      const asTheyWere = new Map([...runnerFiles.map((file) => [file.path, withOldTests(file)] as const), ...files]);
      needsRunnerFiles ||= (await cleanRuns.run('With the runner as it was', asTheyWere, [check])).some(hasFailed);
    }
  } finally {
    // The checkout outlasts the run, and the next worker could look there.
    if (work.holdouts.size > 0)
      work.clean.fill(new Map([...work.ignored].map(([file, wanted]) => [file, { ...wanted, canWait: true }])));
  }
  if (heldOut.length === 0) return {};

  if (heldOut.some(hasFailed)) {
    const trouble = cleanRuns.problem ?? (await failureInCleanCheckout(proving));
    return trouble === null ? { heldOut: heldOut.map(concealed) } : cannotTell(trouble);
  }
  if (needsRunnerFiles) {
    const message = `A held-out check passes only with the work's changes to ${listSome(pathsOf(runnerFiles), 5)}.`;
    return { ...weakened(message), heldOut: heldOut.map(concealed) };
  }
  const ranNothing = heldOut.some(({ run }) => run.tests !== null && tallyOf(run).ran === 0);
  return {
    heldOut: heldOut.map(concealed),
    ...(ranNothing
      ? unproved('A held-out check passed, but ran no test. Check that its folder is laid out as the workspace is.')
      : { shown: `${plural(heldOut.length, 'held-out check passes', 'held-out checks pass')}` }),
  };
}

/** A change that could keep a held-out test from running, and that the run of the old tests would not notice. */
function couldHideTests(file: SortedFile): boolean {
  if (file.isAllowed) return false;
  if (file.role === 'build') return weakensBuildFile(file.text) !== null;
  return isRunnerFile(file) || PROJECT_FILE.test(file.path) || SHELL_FILE.test(file.path);
}

function concealed({ check, run }: Checked): Checked {
  const reason =
    run.exitCode === null
      ? 'did not finish'
      : run.failure?.code === 'CHECK_SETUP'
        ? 'needs a program that is not installed'
        : 'failed';
  const warnings = run.warnings.map(({ code }) => ({
    code,
    message: `This is about ${HELD_OUT_CHECK}, whose output is not shown.`,
  }));
  const failure = run.failure && { code: run.failure.code, reason };
  return { check, run: { ...run, command: HELD_OUT_CHECK, cwd: '.', outputTail: '', names: null, failure, warnings } };
}
