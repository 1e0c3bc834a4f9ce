import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { locate } from '../../git/locate.ts';
import { takeLock } from '../../ledger/locks.ts';
import { storeFile } from '../../snapshot/capture.ts';
import { restoreFiles, stageFiles } from '../../snapshot/restore-files.ts';
import { absolutePathIn, type Change, isSameState, reversed } from '../../snapshot/snapshot.ts';
import { hasErrorCode, machineError, messageOf } from '../../system/errors.ts';
import { readOwnJson, readTextOrEmpty, removeTree, temporaryPathIn, writeAtomically } from '../../system/files.ts';
import { homePath } from '../../system/home.ts';
import { packagePath } from '../../system/package.ts';
import { type AppliedChange, appliedChangeOf, appliedPath, applyingPath } from './applied.ts';

/**
 * Writes all of the files or none. Once this has begun it is finished, by another process if this one is killed. False if
 * somebody has just edited one of them.
 */
export async function apply(runId: string, applied: AppliedChange): Promise<boolean> {
  for (const earlier of [appliedPath(runId), applyingPath(runId, 'error')]) fs.rmSync(earlier, { force: true });
  writeAtomically(applyingPath(runId), JSON.stringify(applied));

  const child = spawn(process.execPath, [packagePath('dist', 'apply.js'), runId], {
    cwd: homePath(),
    env: { ...process.env, AGENTCTL_HOME: homePath() },
    stdio: 'ignore',
    detached: true,
    windowsHide: true,
  });
  await new Promise((resolve) => child.once('exit', resolve).once('error', resolve));
  finishApplying(runId);

  const cause = readTextOrEmpty(applyingPath(runId, 'error'));
  if (cause === '') return appliedChangeOf(runId) !== undefined;
  const message = `The change could not be written to ${applied.workspace}, which is as it was: ${cause}`;
  throw machineError('APPLY_FAILED', message, 'Mend that, and repeat the command.');
}

/** Safe to repeat. A file that somebody has edited meanwhile stays as it is, and the next `accept` merges it again. */
export function finishApplying(runId: string): void {
  const lock = takeLock(`apply-${runId}`);
  try {
    const applied = readOwnJson<AppliedChange>(applyingPath(runId));
    if (applied !== undefined) writeOrPutBack(runId, applied);
  } finally {
    lock.release();
  }
}

function writeOrPutBack(runId: string, applied: AppliedChange): void {
  const { workspace, files } = applied;
  const notYetMade = (changes: Change[]) =>
    changes.filter((change) => isSameState(storeFile(absolutePathIn(applied, change.path)), change.before));

  const staging = stagingFolderFor(runId, workspace);
  try {
    const staged = staging === undefined ? undefined : stageFiles(files, staging);
    const due = notYetMade(files);
    const made = due.length === files.length ? 0 : notYetMade(files.map(reversed)).length;
    const isUnedited = due.length + made === files.length;
    if (isUnedited || made > 0) restoreFiles(applied, due, staged);

    fs.mkdirSync(path.dirname(appliedPath(runId)), { recursive: true });
    if (isUnedited) fs.renameSync(applyingPath(runId), appliedPath(runId));
    else fs.rmSync(applyingPath(runId));
  } catch (error) {
    restoreFiles(applied, notYetMade(files.map(reversed)));
    fs.renameSync(applyingPath(runId), applyingPath(runId, 'error'));
    fs.writeFileSync(applyingPath(runId, 'error'), messageOf(error));
  } finally {
    if (staging !== undefined) removeTree(staging);
  }
}

/** A folder from which files can be renamed into the workspace, and which git does not show. */
function stagingFolderFor(runId: string, workspace: string): string | undefined {
  const { git } = locate(workspace);
  const candidates = [applyingPath(runId, 'files'), ...(git ? [path.join(git.gitDir, 'agentctl-apply')] : [])];

  const staging = candidates.find((folder) => canRename(path.dirname(folder), workspace));
  if (staging === undefined) return undefined;

  removeTree(staging);
  fs.mkdirSync(staging);
  return staging;
}

/** Two mounts of one disk have the same device. Linux tells them apart before it looks for the file to rename. */
function canRename(from: string, to: string): boolean {
  try {
    if (fs.statSync(from).dev === fs.statSync(to).dev) fs.renameSync(temporaryPathIn(from), temporaryPathIn(to));
    return false;
  } catch (error) {
    return hasErrorCode(error, 'ENOENT');
  }
}
