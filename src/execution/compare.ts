import fs from 'node:fs';
import path from 'node:path';
import { isReadOnly } from '../contract/contract.ts';
import { isDistinctive } from '../evidence/secrets.ts';
import { locate } from '../git/locate.ts';
import { readShortStatus } from '../git/repository.ts';
import { hookFile, putBackByHook } from '../job/hook-files.ts';
import { hooksRunFolderOf, type Job, type OpenViolation } from '../job/job.ts';
import { type Journal, PATCH_FILE } from '../job/observations.ts';
import { redactorFor } from '../job/redactor.ts';
import type { Baseline } from '../proof/index.ts';
import { changedOnlyInLineEndings } from '../snapshot/line-endings.ts';
import { readObject } from '../snapshot/objects.ts';
import { fetchContents, LARGEST_PATCHED_FILE, writePatch } from '../snapshot/patch.ts';
import {
  absolutePathIn,
  type Change,
  type FileState,
  isIgnored,
  isSameState,
  ownRepository,
  pathsOf,
  type Snapshot,
} from '../snapshot/snapshot.ts';
import { isEnvFile } from '../snapshot/special-files.ts';
import { retakeSnapshot } from '../snapshot/take.ts';
import { lstatIfPresent } from '../snapshot/walk.ts';
import { unique } from '../system/collections.ts';
import { toAgentctlError, type Warning, warningsFrom } from '../system/errors.ts';
import { listSome } from '../system/text.ts';
import { changesSinceOrigin, classifyChanges, taskChanges } from '../verdict/changes.ts';
import { pathRules } from '../verdict/path-rules.ts';
import { lostWorkWarning, sideEffectWarnings } from '../verdict/side-effects.ts';
import { findViolations, holdOnEditsByHand, leadEditsIn } from '../verdict/violations.ts';
import { describeWeakening, findWeakening } from '../verdict/weakened-tests.ts';
import { putBackCheckOutput } from './check-output.ts';
import type { Execution } from './execution.ts';
import { readStatusOutside } from './first-snapshot.ts';
import { enforceStateFiles } from './state-files.ts';
import { putBackTaskList } from './task-list.ts';

const LOST_REPOSITORY: OpenViolation = { path: '.git', rule: 'protected', original: null, left: null };

/** Compares the workspace with its first snapshot, and records the changes, the violations and the patch. */
export async function recordChanges(execution: Execution, before: Snapshot, baseline?: Baseline): Promise<Snapshot> {
  putBackTaskList(execution);
  const take = () => retake(execution, before, pathRules(execution.job, [before]).mayChange);
  const left = await take();
  const wasPutBack =
    baseline && (await putBackCheckOutput({ ...execution, job: left.job }, baseline, before, left.after));
  const { after, job } = wasPutBack ? await take() : left;
  const { journal, host, afterFailure } = execution;
  const { plan, earlierWork } = job;
  const { taskType } = plan.contract;

  const { isProtected, ruleBrokenBy } = pathRules(job, [before, after]);
  const { judged: differences, ignored, newContracts } = classifyChanges(before, after, job);
  // A recheck has no worker, so whatever has changed just now is somebody else's.
  const judged = differences.filter(
    (change) => plan.recheck === null && !isNewerThan(afterFailure?.workerGoneAt, change, after),
  );
  const lead = leadEditsIn(before, job);
  // A worker in a copy was not in the workspace, so what changed there is not held against its task.
  const wasInWorkspace = job.checkout.folder === plan.workspace;
  const blamed = wasInWorkspace ? judged : [];
  const wholeTask = wasInWorkspace ? taskChanges(earlierWork, [...lead.edits, ...judged], after, job) : [];
  const sinceOrigin = wasInWorkspace ? changesSinceOrigin(earlierWork, judged, after, job) : [];
  const recheckedChanges = plan.recheck === null || isReadOnly(taskType) ? [] : wholeTask;

  const allowed = new Set(pathsOf(plan.recheck?.allowances ?? []));
  const earlier = [...earlierWork.violations.filter((violation) => !allowed.has(violation.path)), ...lead.violations];
  const violations = findViolations(earlier, blamed, { before, after }, ruleBrokenBy);
  const stateNow = (file: string) => after.files.get(file) ?? null;
  const forbidden = violations.map(({ path, original }) => ({ path, before: original, after: stateNow(path) }));

  const envFiles = unique([...journal.observations.envFiles, ...pathsOf(judged).filter(isEnvFile)]);
  const shown = recheckedChanges.length > 0 ? recheckedChanges : judged;
  const patch = await writeRunPatch(shown, before, path.join(job.folder, PATCH_FILE), {
    isWithheld: (change) => isIgnored(change) || isProtected(change.path),
    secrets: redactorFor(plan, envFiles, host.secrets).secrets,
  });

  journal.record({
    snapshots: { after: after.id },
    envFiles,
    leadEdits: lead.edits,
    changes: judged,
    newContracts: pathsOf(newContracts),
    recheckedChanges,
    hasPatch: patch.isWritten,
    taskFiles: pathsOf(wholeTask),
    ...(job.changesForFollowUp && { hasIgnoredFollowUp: cancelOut([...job.changesForFollowUp, ...judged]) }),
    ignoredFiles: [...journal.observations.ignoredFiles, ...pathsOf(ignored)],
    violations: [...violations, ...(hasLostRepository(before, after) ? [LOST_REPOSITORY] : [])],
    lineEndingsOnly: changedOnlyInLineEndings(wasInWorkspace ? forbidden : judged, after),
    weakening: describeWeakening(await findWeakening(sinceOrigin, before, plan)),
    warnings: [
      ...holdOnEditsByHand(wholeTask, lead.edits, job),
      ...lostWorkWarning(blamed, before, after, earlierWork),
      ...sideEffectWarnings(before, after, ignored, await changesOutside(before, journal)),
      ...(await gitFailureWarning(before, after)),
      ...patch.warnings,
      ...putBackWarning(job),
    ],
  });
  return after;
}

/** Records what the checks changed, and returns the workspace as they left it. */
export async function recordCheckChanges(execution: Execution, after: Snapshot): Promise<Snapshot> {
  const { journal } = execution;
  const { after: last, job } = await retake(execution, after);
  const { judged, newContracts } = classifyChanges(after, last, job);
  const { isProtected } = pathRules(job, [after, last]);

  const rewritten = pathsOf(judged.filter((change) => change.before !== null || isProtected(change.path)));
  const message = `The checks changed files that are protected or were already there: ${listSome(rewritten)}. The patch does not show this.`;
  journal.record({
    snapshots: { last: last.id },
    checkChanges: judged,
    newContracts: [...journal.observations.newContracts, ...pathsOf(newContracts)],
    warnings: rewritten.length > 0 ? [{ code: 'CHECK_CHANGED_FILES', message }] : [],
  });
  return last;
}

/** Takes a later snapshot, after a flow's state files have been put back. The job it returns knows all that is sealed by now. */
async function retake(execution: Execution, earlier: Snapshot, mayChange?: (ruleFile: string) => boolean) {
  const { job, host, afterFailure } = execution;
  // In a run that has failed already, a path that is too long must not keep the other changes from being recorded.
  const take = () =>
    retakeSnapshot(earlier, mayChange, { mayBeBroken: true, skipsLongPaths: afterFailure !== undefined });

  const now = await take();
  const after = (await enforceStateFiles(execution, earlier, now)) ? await take() : now;
  return { after, job: { ...job, sealedFiles: host.sealedFilesNow?.() ?? job.sealedFiles } };
}

/** Whether changes, oldest first, leave each file as it was. */
function cancelOut(changes: Change[]): boolean {
  const original = new Map(changes.toReversed().map(({ path: file, before }) => [file, before]));
  const latest = new Map(changes.map(({ path: file, after }) => [file, after]));
  return [...latest].every(([file, state]) => isSameState(original.get(file), state));
}

function putBackWarning(job: Job): Warning[] {
  const folder = hooksRunFolderOf(job);
  const files = listSome(unique(pathsOf(putBackByHook(folder))));
  return warningsFrom({
    HOOK_PUT_BACK:
      files !== '' &&
      `Files that the contract forbids changed while the stop hook ran the checks, and were put back: ${files}. ${hookFile(folder, 'putBack')} says where their content is kept.`,
  });
}

async function changesOutside(snapshot: Snapshot, { observations }: Journal): Promise<string[]> {
  const was = observations.statusOutside?.split('\n') ?? [];
  const is = (await readStatusOutside(snapshot).catch(() => null))?.split('\n') ?? [];
  const lines = [...is.filter((line) => !was.includes(line)), ...was.filter((line) => !is.includes(line))];
  return unique(lines.map((line) => line.slice(3))).filter((file) => file !== '');
}

/** When a run is recovered after a reboot, what was written since the boot is somebody else's work. */
function isNewerThan(time: number | undefined, change: Change, now: Snapshot): boolean {
  return time !== undefined && (lstatIfPresent(absolutePathIn(now, change.path))?.ctimeMs ?? 0) > time;
}

const hasLostRepository = (before: Snapshot, after: Snapshot) =>
  Boolean(ownRepository(before) && !ownRepository(after));

/** Git's own reason for a repository that the run has lost. */
async function gitFailureWarning(before: Snapshot, after: Snapshot): Promise<Warning[]> {
  if (!hasLostRepository(before, after) || locate(after.workspace).git === null) return [];

  try {
    await readShortStatus(after.workspace);
    return [];
  } catch (error) {
    const { code, message, hint } = toAgentctlError(error);
    return [{ code, message: `${message} ${hint}` }];
  }
}

/** Writes a run's patch. It lies beside the contract and may be committed, so nothing secret goes into it. */
async function writeRunPatch(
  changes: Change[],
  origin: Snapshot,
  file: string,
  { isWithheld, secrets }: { isWithheld(change: Change): boolean; secrets: readonly string[] },
): Promise<{ isWritten: boolean; warnings: Warning[] }> {
  // Withheld files are fetched too, so that an undo works even if the repository later loses these commits.
  await fetchContents(changes, origin);

  const candidates = changes.filter((change) => !isWithheld(change));
  const leaking = new Set(candidates.filter((change) => addsSecret(change, secrets.filter(isDistinctive))));
  const included = candidates.filter((change) => !leaking.has(change));
  const leftOut = included.length === 0 ? [] : await writePatch(included, origin, file);

  const leaks = pathsOf([...leaking]);
  const warnings = warningsFrom({
    SECRET_WRITTEN: leaks.length > 0 && `A secret was written into ${listSome(leaks)}, which the patch leaves out.`,
    PATCH_INCOMPLETE:
      leftOut.length > 0 && `The patch leaves out ${listSome(leftOut)}: too large, or no longer readable.`,
  });
  return { isWritten: included.length > 0 && fs.statSync(file).size > 0, warnings };
}

function addsSecret({ before, after }: Change, secrets: readonly string[]): boolean {
  const added = secretsIn(after, secrets);
  return added.length > secretsIn(before, added).length;
}

function secretsIn(state: FileState | null, secrets: readonly string[]): string[] {
  const content = secrets.length === 0 ? undefined : readObject(state, LARGEST_PATCHED_FILE);
  return secrets.filter((secret) => content?.includes(secret));
}
