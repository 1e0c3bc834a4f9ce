import fs from 'node:fs';
import path from 'node:path';
import { type Check, type ProofKeys, proofKeysOf } from '../../contract/contract.ts';
import { canWritePath } from '../../contract/draft.ts';
import type { ListEntry } from '../../contract/list-entry.ts';
import type { PlanTask } from '../../ledger/pipeline/tasks.ts';
import { removeTree } from '../../system/files.ts';
import { sha256 } from '../../system/hash.ts';
import { homePath } from '../../system/home.ts';
import { shellWord } from '../../system/text.ts';

/* A task's workspace may be a subfolder. Merges and landings are checked from the root of the worktree. */

export function rootedChecks(task: PlanTask): Check[] {
  const rooted = (file: string) => rootedPath(task, file);

  return task.spec.checks.map((original) => {
    const check = original.holdout ? { ...original, holdout: rootedHoldout(task, original.holdout) } : original;
    const cwd = rooted(check.cwd);
    const junit = check.junit.map((file) => (canWritePath(rooted(file)) ? rooted(file) : `**/${file}`));
    if (canWritePath(cwd)) return { ...check, cwd, junit };
    return { ...check, command: `cd ${shellWord(`./${cwd}`)}\n${check.command}`, cwd: '.', junit };
  });
}

/** For a side task's run that judges the task's change. A testing task is meant to change the tests in its scope. */
export function rootedProofKeys(task: PlanTask): ProofKeys {
  const { changesTests = [], taskType, scope } = task.spec;
  const entries = [...changesTests, ...(taskType === 'testing' ? scope : [])];
  const rooted = entries.map((entry) => rootedPath(task, entry)).filter(canWritePath);
  return { ...proofKeysOf(task.spec), ...(entries.length > 0 && { changesTests: rooted }) };
}

export function listEntryAtRoot(task: PlanTask): ListEntry | undefined {
  const entry = task.spec.taskList;
  return entry && (path.isAbsolute(entry.path) ? entry : { ...entry, path: rootedPath(task, entry.path) });
}

function rootedPath({ spec }: PlanTask, file: string): string {
  return path.posix.join(spec.folder, file).replace(/\/$/, '');
}

/**
 * A held-out folder is laid out as its task's workspace is. For a run from the root of the worktree, a task in a
 * subfolder needs a copy with that subfolder around it.
 */
function rootedHoldout({ id, planId, spec }: PlanTask, holdout: string): string {
  if (spec.folder === '') return holdout;

  const copy = path.join(copiesOf(planId), sha256(`${id}\0${holdout}`).slice(0, 16));
  removeTree(copy);
  if (fs.existsSync(holdout))
    fs.cpSync(holdout, path.join(copy, spec.folder), { recursive: true, verbatimSymlinks: true });
  return copy;
}

/** For a plan that has been delivered or closed. */
export function removeHoldoutCopies(planId: string): void {
  removeTree(copiesOf(planId));
}

const copiesOf = (planId: string) => homePath('pipeline', 'held-out', planId);
