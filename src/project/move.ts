import fs from 'node:fs';
import path from 'node:path';
import { moveEdits } from '../config/worker-edits.ts';
import { borrowObjects } from '../git/borrow-objects.ts';
import { gitFoldersOf } from '../git/locate.ts';
import { Journal } from '../job/observations.ts';
import type { RunPlan } from '../job/plan.ts';
import { rewritePaths } from '../ledger/projects.ts';
import { runsOfProject } from '../ledger/runs.ts';
import { movedSnapshot } from '../snapshot/manifests.ts';
import { ifPresent, readOwnJson, readTextOrEmpty, writeAtomically } from '../system/files.ts';
import { homePath, isInHome, runPath } from '../system/home.ts';
import { isFolder, isWithin } from '../system/paths.ts';
import { ORIGIN_RECORD, recordPath, WORKTREE_RECORDS, worktreePath } from '../system/worktree-folders.ts';

type NewPath = (file: string) => string;

/**
 * Rewrites the paths that the home holds for a project, after one of its folders has moved. Sealed files stay as they
 * are. It can be repeated, and returns false if it must be: a run that began at the old path is still live.
 */
export function moveHistory(projectKey: string, from: string, to: string): boolean {
  const newPath = pathAfterMove(from, to);
  const runs = runsOfProject(projectKey);
  let isComplete = true;

  for (const { id, finishedAt } of runs) {
    const planFile = runPath(id, 'plan.json');
    const plan = readOwnJson<RunPlan>(planFile);
    const moved = plan && JSON.stringify(movedPlan(plan, newPath));
    if (moved === undefined || moved === JSON.stringify(plan)) continue;

    if (finishedAt === null) {
      isComplete = false;
    } else {
      moveSnapshots(id, newPath);
      writeAtomically(planFile, moved);
    }
  }

  moveEdits(new Set(runs.map(({ id }) => id)), newPath);
  rewritePaths(projectKey, newPath);
  reconnectWorktrees(newPath);
  reconnectLinkedWorktrees(from, to, newPath);
  return isComplete;
}

/** If the name is the same and the old parent folder is gone too, the parent was moved, and contracts in it with it. */
function pathAfterMove(from: string, to: string): NewPath {
  const [above, nowAbove] = [path.dirname(from), path.dirname(to)];
  if (path.basename(from) === path.basename(to) && !fs.existsSync(above)) return pathAfterMove(above, nowAbove);

  const isMovedAlready = (file: string) => isWithin(from, to) && isWithin(to, file);
  return (file) => (isWithin(from, file) && !isMovedAlready(file) ? path.join(to, path.relative(from, file)) : file);
}

function movedPlan(plan: RunPlan, newPath: NewPath): RunPlan {
  const { contract, origin, overrides, project } = plan;
  const workspace = contract.workspace && newPath(contract.workspace);
  return {
    ...plan,
    contract: { ...contract, path: newPath(contract.path), workspace },
    overrides: { ...overrides, workspace: overrides.workspace && newPath(overrides.workspace) },
    workspace: newPath(plan.workspace),
    tree: newPath(plan.tree),
    origin: origin && { workspace: newPath(origin.workspace), tree: newPath(origin.tree) },
    project: { ...project, root: newPath(project.root) },
  };
}

function moveSnapshots(runId: string, newPath: NewPath): void {
  const journal = new Journal(runPath(runId));
  const snapshots = Object.entries(journal.observations.snapshots);
  const moved = snapshots.map(([when, id]) => [when, movedSnapshot(id, newPath)]);
  if (moved.length > 0) journal.record({ snapshots: Object.fromEntries(moved) });
}

/** A worktree names the user's work tree and objects by their paths. */
function reconnectWorktrees(newPath: NewPath): void {
  for (const worktree of (ifPresent(() => fs.readdirSync(homePath(WORKTREE_RECORDS))) ?? []).map(worktreePath)) {
    const record = recordPath(worktree, ORIGIN_RECORD);
    const origin = readTextOrEmpty(record);
    if (origin === '' || newPath(origin) === origin) continue;

    const folders = gitFoldersOf(newPath(origin));
    if (folders !== null && isFolder(path.join(worktree, '.git'))) borrowObjects(worktree, folders);
    writeAtomically(record, newPath(origin));
  }
}

/**
 * A linked worktree's `.git` file names its repository by path. After a project has moved, this points those in the home at the
 * new one. `git worktree repair` would also rewrite the user's own worktrees.
 */
function reconnectLinkedWorktrees(from: string, to: string, newPath: NewPath): void {
  const commonDir = gitFoldersOf(to)?.commonDir ?? to;
  const records = path.join(commonDir, 'worktrees');

  for (const name of ifPresent(() => fs.readdirSync(records)) ?? []) {
    const record = path.join(records, name);
    // With `worktree.useRelativePaths`, the path is relative to where the record used to be.
    const formerRecord = path.join(from, path.relative(to, record));
    const dotGit = newPath(path.resolve(formerRecord, readTextOrEmpty(path.join(record, 'gitdir')).trim()));
    if (!isInHome(dotGit) || readTextOrEmpty(dotGit) === '') continue;

    writeAtomically(dotGit, `gitdir: ${record}\n`);
    writeAtomically(path.join(record, 'gitdir'), `${dotGit}\n`);
  }
}
