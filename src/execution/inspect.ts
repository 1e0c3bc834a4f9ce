import path from 'node:path';
import { isMirrored, isReadOnly } from '../contract/contract.ts';
import { uncommittedPaths } from '../git/commit.ts';
import { locate } from '../git/locate.ts';
import { readShortStatus } from '../git/repository.ts';
import { changedOnlyInLineEndings } from '../snapshot/line-endings.ts';
import { absolutePathIn, type Change, isIgnored, ownRepository, pathsOf, type Snapshot } from '../snapshot/snapshot.ts';
import { retakeSnapshot, takeSnapshot } from '../snapshot/take.ts';
import { lstatIfPresent } from '../snapshot/walk.ts';
import { type Notice, toAgentctlError } from '../system/errors.ts';
import { relativePath } from '../system/paths.ts';
import { listSome } from '../system/text.ts';
import { putBackWarning } from './early-checks.ts';
import type { Job, StandingViolation } from './job.ts';
import { leadEditsIn } from './lead-edits.ts';
import { type Journal, PATCH_FILE } from './observations.ts';
import { redactorFor } from './redactor.ts';
import { ruleFinder } from './rules.ts';
import { writeRunPatch } from './run-patch.ts';
import { lostWorkWarning, sideEffects } from './side-effects.ts';
import { isEnvFile, pathKinds, sortChanges } from './sort-changes.ts';
import { settleStateFiles, withReport } from './state-files.ts';
import { filesThatStayJudged } from './stay-judged.ts';
import { changesSinceOrigin, taskChanges } from './task-changes.ts';
import { findViolations } from './violations.ts';
import { weakenedTestsWarning } from './weakened-tests.ts';

/** Step 4. */
export async function recordBaseline({ plan, background }: Job, journal: Journal): Promise<Snapshot> {
  const pinned = [
    relativePath(plan.workspace, plan.contract.path),
    ...pathsOf(background.violations),
    ...(plan.flow?.stateFiles?.pinned ?? []),
  ];
  const [status, before] = await Promise.all([
    locate(plan.workspace).git && readShortStatus(plan.workspace),
    takeSnapshot(plan.workspace, plan.config.ignore, pinned, filesThatStayJudged(background)),
  ]);
  const repository = ownRepository(before);

  journal.record({
    snapshots: { before: before.id },
    baseline: { head: repository?.head ?? null, status },
    uncommitted: plan.flow?.stateFiles && repository ? [...(await uncommittedPaths(plan.tree))] : null,
    statusOutside: await readStatusOutside(before),
    envFiles: before.files.keys().filter(isEnvFile),
  });
  return before;
}

/** Step 7. */
export async function recordChanges(job: Job, journal: Journal, before: Snapshot): Promise<Snapshot> {
  const { plan, background } = job;
  const { taskType } = plan.contract;
  const ruleAtStart = ruleFinder(plan, pathKinds(job, [before]).isProtected);
  const after = await lookAgain(job, journal, before, (ruleFile) => ruleAtStart(ruleFile) === null);

  const { isProtected } = pathKinds(job, [before, after]);
  const { judged: differences, ignored, newContracts } = sortChanges(before, after, job);
  // A recheck has no worker, so whatever has changed just now is somebody else's.
  const judged = differences.filter((change) => plan.recheck === null && !postdatesWorker(change, after, job));
  const lead = leadEditsIn(before, job);
  // A mirrored worker was not in the workspace, so what changed there is not held against its task.
  const blamed = isMirrored(taskType) ? [] : judged;
  const wholeTask = isMirrored(taskType) ? [] : taskChanges(background, [...lead.edits, ...judged], after, job);
  const recheckedChanges = plan.recheck === null || isReadOnly(taskType) ? [] : wholeTask;

  const allowed = new Set(plan.recheck?.allowances.map((allowance) => allowance.path));
  const earlier = [...background.violations.filter((violation) => !allowed.has(violation.path)), ...lead.violations];
  const violations = findViolations(earlier, blamed, { before, after }, ruleFinder(plan, isProtected));

  const envFiles = [...new Set([...journal.observations.envFiles, ...pathsOf(judged).filter(isEnvFile)])];
  const patch = await writeRunPatch(
    recheckedChanges.length > 0 ? recheckedChanges : judged,
    before,
    path.join(job.folder, PATCH_FILE),
    {
      isWithheld: (change) => isIgnored(change) || isProtected(change.path),
      secrets: redactorFor(plan, envFiles).secrets,
    },
  );

  journal.record({
    snapshots: { after: after.id },
    envFiles,
    leadEdits: lead.edits,
    changes: judged,
    newContracts: pathsOf(newContracts),
    recheckedChanges,
    hasPatch: patch.isWritten,
    taskFiles: pathsOf(wholeTask),
    ignoredFiles: [...journal.observations.ignoredFiles, ...pathsOf(ignored)],
    violations: [...violations, ...lostRepository(before, after)],
    lineEndingsOnly: changedOnlyInLineEndings(
      isMirrored(taskType)
        ? judged
        : violations.map(({ path: file, original }) => ({
            path: file,
            before: original,
            after: after.files.get(file) ?? null,
          })),
      after,
    ),
    warnings: [
      ...(await weakenedTestsWarning(
        isMirrored(taskType) ? [] : changesSinceOrigin(background, judged, after, job),
        before,
        plan,
      )),
      ...lostWorkWarning(blamed, { before, after }, background),
      ...sideEffects(before, after, ignored, await changesOutside(before, journal)),
      ...(await gitFailureWarning(before, after)),
      ...patch.warnings,
      ...putBackWarning(job.folder),
    ],
  });
  return after;
}

/** The last part of step 8. */
export async function recordCheckChanges(job: Job, journal: Journal, after: Snapshot): Promise<void> {
  const last = await lookAgain(job, journal, after);
  const { judged, newContracts } = sortChanges(after, last, job);
  const { isProtected } = pathKinds(job, [after, last]);

  const rewritten = pathsOf(judged.filter((change) => change.before !== null || isProtected(change.path)));
  const message = `The checks changed files that are protected or were already there: ${listSome(rewritten)}. The patch does not show this.`;
  journal.record({
    snapshots: { last: last.id },
    checkChanges: judged,
    newContracts: [...journal.observations.newContracts, ...pathsOf(newContracts)],
    warnings: rewritten.length > 0 ? [{ code: 'CHECK_CHANGED_FILES', message }] : [],
  });
}

/** A later snapshot, taken once the rule of a flow's state files has been applied. */
async function lookAgain(
  { plan, folder, skipsLongPaths }: Job,
  journal: Journal,
  earlier: Snapshot,
  mayChange?: (ruleFile: string) => boolean,
): Promise<Snapshot> {
  const now = await retakeSnapshot(earlier, mayChange, { mayBeWrecked: true, skipsLongPaths });
  if (plan.flow?.stateFiles === undefined) return now;

  const { touched, breach, report, warnings } = await settleStateFiles(
    plan.flow.stateFiles,
    earlier,
    now,
    path.join(folder, 'put-back'),
  );
  if (touched.length === 0) return now;

  const { answer, stateBreach, ignoredFiles, snapshots } = journal.observations;
  journal.record({
    stateBreach: stateBreach ?? breach,
    answer: snapshots.after === undefined ? withReport(answer, report) : answer,
    ignoredFiles: [...ignoredFiles, ...touched],
    warnings,
  });
  return retakeSnapshot(earlier, mayChange, { mayBeWrecked: true, skipsLongPaths });
}

async function readStatusOutside(snapshot: Snapshot): Promise<string | null> {
  return snapshot.prefix === '' ? null : readShortStatus(snapshot.workspace, [':(top)', ':(exclude).']);
}

async function changesOutside(snapshot: Snapshot, { observations }: Journal): Promise<string[]> {
  const was = observations.statusOutside?.split('\n') ?? [];
  const is = (await readStatusOutside(snapshot).catch(() => null))?.split('\n') ?? [];
  const lines = [...is.filter((line) => !was.includes(line)), ...was.filter((line) => !is.includes(line))];
  return [...new Set(lines.map((line) => line.slice(3)))].filter((file) => file !== '');
}

/** When a run is recovered after a reboot, what was written since the boot is somebody else's work. */
function postdatesWorker(change: Change, now: Snapshot, { workerGoneAt }: Job): boolean {
  return workerGoneAt !== undefined && (lstatIfPresent(absolutePathIn(now, change.path))?.ctimeMs ?? 0) > workerGoneAt;
}

function lostRepository(before: Snapshot, after: Snapshot): StandingViolation[] {
  return ownRepository(before) && !ownRepository(after)
    ? [{ path: '.git', rule: 'protected', original: null, left: null }]
    : [];
}

/** Git's own reason for a repository that the run has lost. */
async function gitFailureWarning(before: Snapshot, after: Snapshot): Promise<Notice[]> {
  if (lostRepository(before, after).length === 0 || locate(after.workspace).git === null) return [];

  return readShortStatus(after.workspace).then(
    () => [],
    (error) => {
      const { code, message, hint } = toAgentctlError(error);
      return [{ code, message: `${message} ${hint}` }];
    },
  );
}
