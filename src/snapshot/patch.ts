import fs from 'node:fs';
import path from 'node:path';
import { readCommitEntries } from '../git/entries.ts';
import { git, gitRecords } from '../git/git.ts';
import { escapeHidden } from '../system/escapes.ts';
import { encodeName, splitAtNul } from '../system/file-names.ts';
import { readInChunks, removeTree, temporaryPathIn } from '../system/files.ts';
import { storePath } from '../system/store.ts';
import { fetchObjects, hasObject, objectPath } from './objects.ts';
import { hasBinaryFile, readablePatchFile, withTextFrom } from './patch-text.ts';
import {
  type Change,
  type FileState,
  GIT_HOOKS,
  isLink,
  ownRepository,
  pathsOf,
  repositoryOf,
  type Snapshot,
} from './snapshot.ts';

export const LARGEST_PATCHED_FILE = 50 * 1024 * 1024;

/** Git's output must not depend on the user's diff settings. */
const NEUTRAL_GIT = {
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_DEFAULT_HASH: 'sha1',
  GIT_DIFF_OPTS: undefined,
};

const IMPORT_SETTINGS = ['-c', 'core.ignoreCase=false', '-c', 'fastimport.unpackLimit=0', '-c', 'core.fsync=none'];

type Origin = Pick<Snapshot, 'prefix' | 'repositories'>;

/**
 * Writes the changes as a patch for `git apply`, with paths from the work tree's root. Returns the paths that had to
 * be left out, being too large or lost.
 */
export async function writePatch(changes: readonly Change[], origin: Origin, destination: string): Promise<string[]> {
  return (await diffSides(changes, origin, ['-p', '--binary', `--output=${destination}`])).leftOut;
}

export interface LineCounts {
  added: number;
  removed: number;
}

/** The lines added and removed in each file. Binary files, and those left out of a patch, are absent. */
export async function countLines(changes: readonly Change[], origin: Origin): Promise<Map<string, LineCounts>> {
  const all = [...(await countLinesOfAll(changes, origin))];
  return new Map(all.flatMap(([file, counts]) => (counts === 'binary' ? [] : [[file, counts]])));
}

/** Like `countLines`, with the binary files. */
export async function countLinesOfAll(changes: readonly Change[], { repositories }: Origin) {
  return readNumstat((await diffSides(changes, { prefix: '', repositories }, ['-r', '--numstat', '-z'])).output);
}

/** Reads the output of `--numstat -z`. A patch names a file twice if it has become a link. */
export function readNumstat(output: Buffer): Map<string, LineCounts | 'binary'> {
  const counts = new Map<string, LineCounts | 'binary'>();

  for (const record of splitAtNul(output)) {
    const [, added, removed, file] = /^(\d+|-)\t(\d+|-)\t(.*)$/s.exec(record) ?? [];
    if (file === undefined) continue;

    const sofar = counts.get(file) ?? { added: 0, removed: 0 };
    if (added === '-' || sofar === 'binary') counts.set(file, 'binary');
    else counts.set(file, { added: sofar.added + Number(added), removed: sofar.removed + Number(removed) });
  }
  return counts;
}

/** The two sides are built as commits in a scratch repository, so the user's own is never written to. */
async function diffSides(changes: readonly Change[], origin: Origin, format: string[]) {
  const small = changes.filter((change) => sidesOf(change).every(({ size }) => size <= LARGEST_PATCHED_FILE));
  await fetchContents(small, origin);

  const included = new Set(small.filter((change) => sidesOf(change).every(hasObject)));
  const scratch = temporaryPathIn(storePath());
  fs.mkdirSync(scratch);
  try {
    const options = { cwd: scratch, env: NEUTRAL_GIT };
    const inputFile = path.join(scratch, 'import');
    writeImport([...included], origin.prefix, inputFile);

    // A bare repository needs only these. `git init` would add settings, which are not wanted.
    for (const folder of ['objects', 'refs']) fs.mkdirSync(path.join(scratch, folder));
    fs.writeFileSync(path.join(scratch, 'HEAD'), 'ref: refs/heads/after\n');
    await git(['--git-dir=.', ...IMPORT_SETTINGS, 'fast-import', '--quiet'], { ...options, inputFile });
    const output = await git(['--git-dir=.', 'diff-tree', '--no-renames', ...format, 'before', 'after'], options);
    return { output, leftOut: pathsOf(changes.filter((change) => !included.has(change))) };
  } finally {
    removeTree(scratch);
  }
}

/** The patch as text for a reader, of at most about `limit` bytes. */
export async function readablePatch(changes: readonly Change[], origin: Origin, limit: number): Promise<string> {
  if (changes.length === 0) return '';

  let leftOut: string[] = [];
  const patch = await readableOutput(limit, async (file, flags) => {
    ({ leftOut } = await diffSides(changes, origin, ['-p', '--binary', ...flags, `--output=${file}`]));
  });
  return leftOut.map((name) => `[not shown: ${escapeHidden(name)}]\n`).join('') + patch;
}

/** Like `readablePatch`, for the patch that a git command prints. `args` must contain `-p`. */
function readablePatchFromGit(args: string[], cwd: string, limit: number): Promise<string> {
  return readableOutput(limit, (outputFile, flags) =>
    git(args.toSpliced(args.indexOf('-p'), 0, ...flags), { cwd, outputFile }),
  );
}

/** One NUL byte or a `-diff` attribute makes git call a source file binary, which hides its code. So git is asked for text too. */
async function readableOutput(limit: number, writeDiff: (file: string, flags: string[]) => Promise<unknown>) {
  const file = temporaryPathIn(storePath());
  try {
    await writeDiff(file, []);
    const patch = readablePatchFile(file, limit);
    if (!hasBinaryFile(patch)) return patch;

    await writeDiff(file, ['--text']);
    return withTextFrom(file, patch, limit);
  } finally {
    fs.rmSync(file, { force: true });
  }
}

/** Makes both sides of each change readable from the object store, as far as they still exist. */
export function fetchContents(changes: readonly Change[], origin: Pick<Snapshot, 'repositories'>): Promise<void> {
  const files = changes.flatMap((change) => sidesOf(change).map((state) => ({ path: change.path, state })));
  return fetchObjects(origin.repositories, files);
}

const sidesOf = ({ before, after }: Change): FileState[] => [before, after].filter((state) => state !== null);

function writeImport(changes: readonly Change[], prefix: string, file: string): void {
  const descriptor = fs.openSync(file, 'w');
  const write = (data: string | Buffer) => fs.writeFileSync(descriptor, data);
  try {
    for (const side of ['before', 'after'] as const) {
      write(`commit refs/heads/${side}\ncommitter agentctl <> 0 +0000\ndata 0\n`);

      for (const { path: name, [side]: state } of changes) {
        if (state === null) continue;
        write(`M ${gitMode(state)} inline ${quoted(prefix + name)}\ndata ${state.size}\n`);
        readInChunks(objectPath(state.hash), write);
        write('\n');
      }
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

function gitMode(state: FileState): string {
  if (isLink(state)) return '120000';
  return state.mode & 0o100 ? '100755' : '100644';
}

function quoted(name: string): string {
  return `"${[...encodeName(name)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('')}"`;
}

/** Keeps the command line within every platform's limit. */
const MOST_NAMED_FILES = 200;

/** How the wanted files of a workspace differ from a commit, untracked ones included, as text for a reader. */
export async function diffAgainstCommit(
  snapshot: Snapshot,
  commit: string | null,
  isWanted: (path: string) => boolean,
  limit: number,
): Promise<string> {
  const committed = await readCommitEntries(snapshot.workspace, commit);
  const isOwn = (path: string) =>
    !path.startsWith(`${GIT_HOOKS}/`) && repositoryOf(snapshot.repositories, path) === ownRepository(snapshot);

  const added = [...snapshot.files]
    .filter(([path, state]) => !committed.has(path) && !state.ignored && isOwn(path) && isWanted(path))
    .map(([path, after]): Change => ({ path, before: null, after }));

  const isEdit = (path: string) => committed.has(path) && isWanted(path);
  const edits = commit === null ? '' : await diffEditedFiles(snapshot.workspace, commit, isEdit, limit);
  return edits + (await readablePatch(added, snapshot, Math.max(0, limit - edits.length)));
}

/** Left to git, which knows the line-ending and filter rules under which a checked-out file is unchanged. */
async function diffEditedFiles(cwd: string, commit: string, isWanted: (path: string) => boolean, limit: number) {
  const diff = ['--literal-pathspecs', 'diff-index', '--no-renames', '--no-ext-diff', '--no-textconv'];
  const counts = await gitRecords([...diff, '--relative', '--numstat', '-z', commit], { cwd });
  const files = counts.map((record) => record.replace(/^[-\d]+\t[-\d]+\t/, '')).filter(isWanted);
  if (files.length === 0) return '';

  const named = files.slice(0, MOST_NAMED_FILES);
  const patch = await readablePatchFromGit([...diff, '-p', commit, '--', ...named], cwd, limit);
  const unnamed = files.length - named.length;
  return unnamed > 0 ? `${patch}[${unnamed} more files not shown]\n` : patch;
}

/** How two commits or trees differ, as text for a reader. */
export function patchBetween(cwd: string, from: string, to: string, limit: number): Promise<string> {
  return readablePatchFromGit(['diff-tree', '-r', '-p', '-M', '--no-ext-diff', '--no-textconv', from, to], cwd, limit);
}
