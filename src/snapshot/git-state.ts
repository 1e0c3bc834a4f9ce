import path from 'node:path';
import { SHARED_SETTING_FILES } from '../git/config.ts';
import { tryGit } from '../git/git.ts';
import type { GitFolders } from '../git/locate.ts';
import { operationUnderWay } from '../git/operation.ts';
import { readBranch } from '../git/repository.ts';
import { readFolder } from '../system/file-names.ts';
import { captureFile } from './capture.ts';
import type { FileState, GitState } from './snapshot.ts';
import { foundFile, isRecordable, lstatIfPresent, unlessGone } from './walk.ts';

const SETTING_FILES = [...SHARED_SETTING_FILES, 'config.worktree', 'info/sparse-checkout'];

/** Git keeps these as files in every ref format, and every operation writes at least one of them. */
const OPERATION_FILES = [
  ...['MERGE_HEAD', 'MERGE_MODE', 'MERGE_MSG', 'MERGE_RR', 'SQUASH_MSG', 'sequencer', 'rebase-merge', 'rebase-apply'],
  ...['ANCESTORS_OK', 'FIRST_PARENT', 'LOG', 'NAMES', 'RUN', 'START', 'TERMS'].map((name) => `BISECT_${name}`),
];
const BISECT_REFS = ['BISECT_HEAD', 'BISECT_EXPECTED_REV'];
const OPERATION_REFS = ['CHERRY_PICK_HEAD', 'REVERT_HEAD', 'REBASE_HEAD', 'AUTO_MERGE', 'MERGE_AUTOSTASH'];
const OPERATION_REF_FOLDERS = ['refs/bisect/', 'refs/rewritten/'];
const BRANCHES = 'refs/heads/';
const TAGS = 'refs/tags/';
const STASH = 'refs/stash';
const LIST_STASHES = ['rev-list', '--walk-reflogs', '--ignore-missing', STASH, '--'];

/** Also stores a copy of each file. With no operation and no stash, it starts git once. A detached HEAD has no branch. */
export async function readGitState(folder: string, git: GitFolders) {
  const operationFiles = OPERATION_FILES.flatMap((name) => copyFiles(git, name));
  const mayBeUnderWay = operationFiles.length > 0;
  const [{ refs, current }, operation, namedRefs] = await Promise.all([
    listRefs(folder),
    mayBeUnderWay ? operationUnderWay(folder) : null,
    mayBeUnderWay ? resolveNames(folder, [...OPERATION_REFS, ...BISECT_REFS]) : [],
  ]);

  const below = (prefix: string) => refs.filter(([name]) => name.startsWith(prefix));
  const branch = current?.slice(BRANCHES.length) ?? (await readBranch(folder));
  const gitState: GitState = {
    operation,
    operationFiles,
    operationRefs: [...namedRefs, ...OPERATION_REF_FOLDERS.flatMap(below)],
    settingFiles: SETTING_FILES.flatMap((name) => copyFiles(git, name)),
    branches: below(BRANCHES).map(([name, commit]) => [name.slice(BRANCHES.length), commit]),
    tags: below(TAGS).map(([name, object]) => [name.slice(TAGS.length), object]),
    stashes: below(STASH).length > 0 ? await linesOf(folder, LIST_STASHES) : [],
  };
  return { branch, gitState };
}

/** The git folder that holds a file of a `GitState`. */
export function folderOfGitFile({ gitDir, commonDir }: GitFolders, name: string): string {
  return SHARED_SETTING_FILES.includes(name) ? commonDir : gitDir;
}

/** Each of these names or ids that stands for an object, with that object's id. */
export async function resolveNames(cwd: string, names: string[]): Promise<[name: string, object: string][]> {
  if (names.length === 0) return [];

  const input = `${names.join('\n')}\n`;
  const answers = (await tryGit(['cat-file', '--batch-check=%(objectname)'], { cwd, input }))?.split('\n') ?? [];
  return names.flatMap((name, index): [string, string][] => {
    const answer = answers[index] ?? '';
    return /^[0-9a-f]+$/.test(answer) ? [[name, answer]] : [];
  });
}

function copyFiles(git: GitFolders, name: string): [string, FileState][] {
  const file = path.join(folderOfGitFile(git, name), name);
  const stats = lstatIfPresent(file);
  if (stats?.isDirectory())
    return (unlessGone(() => readFolder(file)) ?? []).sort().flatMap((inner) => copyFiles(git, `${name}/${inner}`));
  if (!isRecordable(stats)) return [];

  const found = foundFile(name, stats, null);
  return [[name, captureFile({ found, absolutePath: () => file, ignored: false, startedAt: 0 })]];
}

async function listRefs(cwd: string): Promise<{ refs: [string, string][]; current: string | undefined }> {
  const format = '--format=%(refname) %(objectname) %(HEAD)';
  const lines = await linesOf(cwd, ['for-each-ref', format, BRANCHES, TAGS, STASH, ...OPERATION_REF_FOLDERS]);
  const rows = lines.map((line) => line.split(' '));
  return {
    refs: rows.map(([name = '', object = '']) => [name, object]),
    current: rows.find(([, , mark]) => mark === '*')?.[0],
  };
}

async function linesOf(cwd: string, args: string[]): Promise<string[]> {
  const listing = await tryGit(args, { cwd });
  return listing ? listing.split('\n') : [];
}
