import fs from 'node:fs';
import path from 'node:path';
import { hasAnyCommit } from '../git/ask-sync.ts';
import { fingerprintOfProject, fingerprintOfWorktree, idOf, isSameFolder } from '../git/fingerprint.ts';
import { type Location, locate } from '../git/locate.ts';
import { readObservations } from '../job/observations.ts';
import { transaction } from '../ledger/database.ts';
import {
  ensureProject,
  type KnownFolder,
  knownFolders,
  knownProjects,
  type Project,
  projectKeyAt,
  saveFolder,
} from '../ledger/projects.ts';
import { runsOfProject } from '../ledger/runs.ts';
import { ifPresent } from '../system/files.ts';
import { isInHome, runPath } from '../system/home.ts';
import { isFolder, isWithin } from '../system/paths.ts';
import { originOf } from '../system/worktree-folders.ts';
import { moveHistory } from './move.ts';
import { fitsAtSamePath, folderFromKey, isSameOnDisk, recognize, type SeenFolder } from './recognize.ts';

const RUNS_COMPARED = 20;

/** The project around a folder. If it has moved, its history moves with it now. Nothing is written for a new project. */
export function projectOf(folder: string): Project {
  const location = locate(originOf(folder));
  const seen = { path: location.root, marks: fingerprintOfProject(location) };
  const key = projectKeyAt(seen.path, seen.marks) ?? knownOrNewKey(seen, location);

  recordWorktreeMove(key, location);
  return { key, root: location.root };
}

/** Records a move of the current folder's project. For commands that name a run or a plan, and need no folder. */
export function recordMoveOfCurrentProject(): void {
  ifPresent(() => projectOf(process.cwd()));
}

/** Records the project around a folder, so that it is recognised after a move. */
export function rememberProject(folder: string): Project {
  return transaction(() => {
    const project = projectOf(folder);
    const { key: projectKey, root } = project;
    const location = locate(originOf(folder));
    const known = knownFolders(projectKey);

    ensureProject(project);
    if (!known.some(({ kind }) => kind === 'project'))
      saveFolder({ projectKey, kind: 'project', path: root, firstPath: root, marks: fingerprintOfProject(location) });

    const { tree } = location;
    const marks = isInHome(tree) ? null : fingerprintOfWorktree(location);
    if (marks !== null)
      saveFolder({ projectKey, kind: 'worktree', path: tree, firstPath: firstPathOf(projectKey, tree), marks });
    return project;
  });
}

/** False if the folder is gone, or is another project now. */
export function isFolderOf(projectKey: string, folder: string): boolean {
  if (!isFolder(folder)) return false;
  if (projectOf(folder).key === projectKey) return true;

  // An older release began a new project at `git init`, or when `.git/description` was edited. Both are this folder's.
  const location = locate(originOf(folder));
  const isRecorded = knownFolders(projectKey).length > 0;
  const { marks } = folderFromKey({ key: projectKey, root: location.root });
  return !isRecorded && (marks.git === null || fitsAtSamePath(marks, fingerprintOfProject(location)));
}

/** The path that a folder of a project had before any move. */
export function firstPathOf(projectKey: string, folder: string): string {
  return mapPath(folder, knownFolders(projectKey), 'path', 'firstPath');
}

export function currentPathOf(projectKey: string, firstPath: string): string {
  return mapPath(firstPath, knownFolders(projectKey), 'firstPath', 'path');
}

function mapPath(file: string, known: KnownFolder[], from: 'path' | 'firstPath', to: 'path' | 'firstPath'): string {
  const [innermost] = known
    .filter((folder) => isWithin(folder[from], file))
    .sort((one, other) => other[from].length - one[from].length);
  return innermost === undefined ? file : path.join(innermost[to], path.relative(innermost[from], file));
}

/** The new key comes first. Otherwise a process that recorded this project in between would make it seem taken. */
function knownOrNewKey(seen: SeenFolder, location: Location): string {
  const unused = newKey(location, seen);
  return findKnown(seen, location) ?? unused;
}

function findKnown(seen: SeenFolder, { tree }: Location): string | undefined {
  const look = () =>
    recognize(seen, projectFolders(), {
      isStillAtItsPath: (folder) => fitsAtSamePath(folder.marks, marksAt(folder)),
      sharesCommits: ({ projectKey }) => hasCommitOfRuns(tree, projectKey),
      hasKeptItsFiles: () => hasFilesOlderThanGit(seen.path),
    });
  const known = look();
  // One folder can be mounted in two places.
  if (known === undefined || (known.path !== seen.path && isSameOnDisk(seen.marks, marksAt(known))))
    return known?.projectKey;

  // Another process may have got there first.
  return transaction(() => {
    const folder = look() ?? known;
    recordMove(folder, seen);
    return folder.projectKey;
  });
}

/** Also true if no run of the project began on a commit, because there is then nothing to compare. */
function hasCommitOfRuns(tree: string, projectKey: string): boolean {
  const heads = runsOfProject(projectKey, RUNS_COMPARED).flatMap(
    ({ id }) => readObservations(runPath(id)).baseline.head ?? [],
  );
  return heads.length === 0 || hasAnyCommit(tree, heads);
}

/** A clone begins in an empty folder. So if anything there is older than `.git`, only `.git` has been replaced. */
function hasFilesOlderThanGit(root: string): boolean {
  const { bornAt } = idOf(path.join(root, '.git'));
  return fs.readdirSync(root).some((name) => fs.lstatSync(path.join(root, name)).birthtimeMs < bornAt);
}

function recordWorktreeMove(projectKey: string, location: Location): void {
  const marks = fingerprintOfWorktree(location);
  if (marks === null) return;

  const known = knownFolders(projectKey).find(
    (folder) => folder.kind === 'worktree' && isSameFolder(folder.marks.folder, marks.folder),
  );
  const hasMoved = known !== undefined && locate(known.path).git?.gitDir !== location.git?.gitDir;
  if (hasMoved) transaction(() => recordMove(known, { path: location.tree, marks }));
}

/** The old path stays on record until all of the history has moved, so a move that was cut short is finished later. */
function recordMove(known: KnownFolder, seen: SeenFolder): void {
  if (known.path === seen.path || moveHistory(known.projectKey, known.path, seen.path))
    saveFolder({ ...known, ...seen });
  else saveFolder({ ...known, marks: seen.marks });
}

/** Newest first. */
function projectFolders(): KnownFolder[] {
  const recorded = knownFolders().filter(({ kind }) => kind === 'project');
  const keys = new Set(recorded.map(({ projectKey }) => projectKey));
  const older = knownProjects().filter(({ key }) => !keys.has(key));
  return [...recorded, ...older.reverse().map(folderFromKey)];
}

/** The marks of whatever is at a project's last path now. */
function marksAt({ path: root }: KnownFolder) {
  const location = locate(root);
  // The folder of a bare repository is its git folder.
  const isBare = isFolder(path.join(root, 'objects')) && isFolder(path.join(root, 'refs'));
  const git = location.root === root ? location.git : null;
  return fingerprintOfProject({ tree: root, root, git: git ?? (isBare ? { gitDir: root, commonDir: root } : null) });
}

/** A key is never changed. It holds the project's first path, so it gets a number if another project had that path. */
function newKey({ git, root }: Location, { marks }: SeenFolder): string {
  const usual = git === null ? `folder:${root}` : `git:${git.commonDir}:${marks.createdFiles[0] ?? marks.git?.bornAt}`;
  const taken = new Set(knownProjects().map(({ key }) => key));

  let key = usual;
  for (let count = 2; taken.has(key); count++) key = `${usual}#${count}`;
  return key;
}
