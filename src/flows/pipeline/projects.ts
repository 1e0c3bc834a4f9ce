import path from 'node:path';
import type { Config } from '../../config/config.ts';
import { loadConfig } from '../../config/load.ts';
import type { WorkerEdits } from '../../config/worker-edits.ts';
import { configFoldersOf, locate } from '../../git/locate.ts';
import type { PipelineProject } from '../../ledger/pipeline/projects.ts';
import { allProjects, findProject, getProject, saveProject } from '../../ledger/pipeline/projects.ts';
import { projectOf, recordMoveOfCurrentProject, rememberProject } from '../../project/identity.ts';
import { usageError } from '../../system/errors.ts';
import { sha256 } from '../../system/hash.ts';
import { refuseHomeInside } from '../../system/home.ts';
import { isFolder } from '../../system/paths.ts';
import { oneLine } from '../../system/text.ts';
import { isTaskWorktree } from './worktree/folder.ts';

/** The project around a folder, whether or not it is registered. Writes nothing. */
export function projectAt(folder: string): PipelineProject {
  if (!isFolder(folder))
    throw usageError('WORKSPACE_NOT_FOUND', `${oneLine(folder)} is not a folder.`, 'Check the path.');

  const { tree, git } = locate(folder);
  if (git === null) {
    const hint = 'Run `git init` and make a first commit.';
    throw usageError('NOT_A_REPOSITORY', `${tree} is not a git repository, and every task gets a worktree.`, hint);
  }

  const project = projectOf(folder);
  const id = sha256(project.key).slice(0, 12);
  const known = findProject(id);
  if (known !== undefined && isPresent(known)) return known;

  const root = isTaskWorktree(tree) ? project.root : tree;
  const defaults = { name: path.basename(project.root), capacity: null, schedulerPid: null };
  return { ...defaults, ...known, id, key: project.key, root };
}

/** Can be repeated. */
export function registerProject(folder: string, name?: string): PipelineProject {
  const project = projectAt(folder);
  refuseHomeInside(project.root);
  rememberProject(project.root);
  saveProject({ ...project, name: oneLine(name ?? '', 100) || project.name });
  return getProject(project.id);
}

/** By its id, or by a name that only one has. */
export function projectNamed(name: string): PipelineProject {
  const present = listProjects();
  const matches = present.filter((project) => project.id === name || project.name === name);
  if (matches.length === 1 && matches[0] !== undefined) return matches[0];

  const known = present.map((project) => `${project.id} (${project.name})`).join(', ');
  const message = `${matches.length === 0 ? 'No' : 'More than one'} registered project is named "${oneLine(name)}".`;
  const hint = known === '' ? 'Register it first: agentctl pipeline register' : `Use the id of one of: ${known}.`;
  throw usageError('PROJECT_NOT_FOUND', message, hint);
}

export function listProjects(): PipelineProject[] {
  recordMoveOfCurrentProject();
  return allProjects().filter(isPresent);
}

export function configOf({ root }: PipelineProject, edits?: WorkerEdits): Config {
  return loadConfig(configFoldersOf(root), edits).config;
}

/** A new clone at an old path is another project. */
export function isPresent({ root, key }: Pick<PipelineProject, 'root' | 'key'>): boolean {
  return isFolder(root) && projectOf(root).key === key;
}
