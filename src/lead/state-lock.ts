import fs from 'node:fs';
import path from 'node:path';
import { type Lock, tryLockAt } from '../ledger/locks.ts';
import { LEAD_FILES, LEAD_FOLDER } from '../snapshot/special-files.ts';
import { AgentctlError, hasErrorCode, machineError, messageOf } from '../system/errors.ts';
import { displayPath } from '../system/paths.ts';

const WAIT_SECONDS = 30;

/**
 * Runs `work` while the workspace's state is locked. The lock lies beside the state, because leads need not share a home
 * or be able to write to one. `work` is synchronous: a second caller in this process would block the first for good.
 */
export function withStateLock<Value>(workspace: string, work: () => Value): Value {
  const folder = path.join(workspace, LEAD_FOLDER);
  prepareFolder(folder);

  const lock = takeStateLock(path.join(folder, LEAD_FILES.lock));
  try {
    return work();
  } finally {
    lock.release();
  }
}

/** The folder gets a `.gitignore` of its own, so that none of the project's files needs an edit. */
function prepareFolder(folder: string): void {
  fs.mkdirSync(folder, { recursive: true });
  try {
    fs.writeFileSync(path.join(folder, LEAD_FILES.ignoreRules), '*\n', { flag: 'wx' });
  } catch (error) {
    if (!hasErrorCode(error, 'EEXIST')) throw error;
  }
}

function takeStateLock(file: string): Lock {
  let lock: Lock | undefined;
  try {
    lock = tryLockAt(file, WAIT_SECONDS * 1000);
  } catch (error) {
    if (error instanceof AgentctlError) throw error;
    throw machineError(
      'STATE_UNWRITABLE',
      `Cannot lock ${displayPath(file)}: ${messageOf(error)}.`,
      'Make sure that you can write to its folder. The lock file holds nothing: delete it, and repeat the command.',
    );
  }
  if (lock !== undefined) return lock;

  throw machineError(
    'STATE_BUSY',
    `Another process has kept ${displayPath(file)} locked for ${WAIT_SECONDS} s.`,
    'Let the other `agentctl state` finish, or end it, and repeat the command.',
  );
}
