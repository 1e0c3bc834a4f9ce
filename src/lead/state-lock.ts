import path from 'node:path';
import { type Lock, tryLockAt } from '../ledger/locks.ts';
import { createFile } from '../project/edits.ts';
import { LEAD_FILES, LEAD_FOLDER } from '../snapshot/special-files.ts';
import { AgentctlError, machineError, messageOf } from '../system/errors.ts';
import { displayPath } from '../system/paths.ts';

const WAIT_SECONDS = 30;

/**
 * Runs `work` while the workspace's state is locked. The lock lies beside the state, because leads need not share a home
 * or be able to write to one. `work` is synchronous: a second caller in this process would block the first for good.
 */
export function withStateLock<Value>(workspace: string, work: () => Value): Value {
  const folder = path.join(workspace, LEAD_FOLDER);
  // The folder gets a `.gitignore` of its own, so that none of the project's files needs an edit.
  createFile(path.join(folder, LEAD_FILES.ignoreRules), '*\n');

  const lock = takeStateLock(path.join(folder, LEAD_FILES.lock));
  try {
    return work();
  } finally {
    lock.release();
  }
}

function takeStateLock(file: string): Lock {
  try {
    const lock = tryLockAt(file, WAIT_SECONDS * 1000);
    if (lock !== undefined) return lock;
  } catch (error) {
    if (error instanceof AgentctlError) throw error;
    const hint =
      'Make sure that you can write to its folder. The lock file holds nothing: delete it, and repeat the command.';
    throw machineError('STATE_UNWRITABLE', `Cannot lock ${displayPath(file)}: ${messageOf(error)}.`, hint);
  }

  const cause = `Another process has kept ${displayPath(file)} locked for ${WAIT_SECONDS} s.`;
  throw machineError('STATE_BUSY', cause, 'Let the other `agentctl state` finish, or end it, and repeat the command.');
}
