import fs from 'node:fs';
import path from 'node:path';
import { git, tryGit } from '../git/git.ts';
import { replaceAtomically, temporaryPathIn, writeAtomically } from '../system/files.ts';
import { sha256, sha256OfFile } from '../system/hash.ts';
import { storePath } from '../system/store.ts';
import { type FileState, type RepositoryState, repositoryOf } from './snapshot.ts';

/* The object store: file contents in the home, named by their SHA-256. Staged versions are named by git's id. */

const BATCH_BYTES = 16 * 1024 * 1024;

export const objectPath = (name: string): string => storePath('objects', name.slice(0, 2), name.slice(2));

/** The size is compared too, since a power cut can leave an object empty. */
export function hasObject({ hash, size }: Pick<FileState, 'hash' | 'size'>): boolean {
  return fs.statSync(objectPath(hash), { throwIfNoEntry: false })?.size === size;
}

/** The content of a state, if the store has it and it is no larger than `limit`. */
export function readObject(state: FileState | null, limit: number): Buffer | undefined {
  const isAvailable = state !== null && state.size <= limit && hasObject(state);
  return isAvailable ? fs.readFileSync(objectPath(state.hash)) : undefined;
}

/** Stores what `produce` writes, under the name that it returns. */
export function storeObject(produce: (write: (chunk: Buffer) => void) => string): void {
  const temporary = temporaryPathIn(storePath('objects'));
  fs.mkdirSync(path.dirname(temporary), { recursive: true });

  const descriptor = fs.openSync(temporary, 'wx', 0o600);
  try {
    const destination = objectPath(produce((chunk) => fs.writeFileSync(descriptor, chunk)));
    fs.mkdirSync(path.dirname(destination), { recursive: true });
    fs.renameSync(temporary, destination);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  } finally {
    fs.closeSync(descriptor);
  }
}

/** A staged version exists nowhere else, and git prunes it once it has left the index. */
export async function storeStagedBlobs(gitDir: string, blobs: string[]): Promise<void> {
  const missing = blobs.filter((blob) => !fs.existsSync(objectPath(blob))).map((blob) => ({ blob }));
  await copyBlobs(gitDir, missing);
}

/**
 * Copies into the store the contents that a snapshot did not copy, because a repository's HEAD had the same bytes.
 * What the repository has lost stays missing: ask `hasObject` afterwards.
 */
export async function fetchObjects(
  repositories: readonly RepositoryState[],
  files: readonly { path: string; state: FileState | null }[],
): Promise<void> {
  for (const repository of repositories) {
    const wanted = files.flatMap(({ path: file, state }) =>
      state?.blob !== undefined && repositoryOf(repositories, file) === repository && !hasObject(state)
        ? { blob: state.blob, hash: state.hash }
        : [],
    );
    await copyBlobs(repository.gitDir, wanted);
  }
}

interface WantedBlob {
  blob: string;
  /** The SHA-256 that the content must have, and is stored under. Without one, it is stored under git's id. */
  hash?: string;
}

async function copyBlobs(gitDir: string, wanted: WantedBlob[]): Promise<void> {
  if (wanted.length === 0) return;

  const listing = await tryGit(catFile(gitDir, '--batch-check=%(objectsize)'), requestFor(wanted));
  const sizes = listing?.split('\n').map(Number) ?? [];

  let batch: WantedBlob[] = [];
  let batchBytes = 0;
  for (const [index, item] of wanted.entries()) {
    const size = sizes[index] ?? Number.NaN;
    if (size > BATCH_BYTES) await copyLargeBlob(gitDir, item);
    // The size is NaN for a blob that the repository has lost.
    if (!(size <= BATCH_BYTES)) continue;

    batch.push(item);
    batchBytes += size;
    if (batchBytes > BATCH_BYTES) {
      await copyBatch(gitDir, batch);
      [batch, batchBytes] = [[], 0];
    }
  }
  if (batch.length > 0) await copyBatch(gitDir, batch);
}

async function copyBatch(gitDir: string, batch: WantedBlob[]): Promise<void> {
  const output = await git(catFile(gitDir, '--batch=%(objectsize)'), requestFor(batch));

  let offset = 0;
  for (const { blob, hash } of batch) {
    const start = output.indexOf('\n', offset) + 1;
    const content = output.subarray(start, start + Number(output.toString('latin1', offset, start)));
    if (hash === undefined || sha256(content) === hash)
      writeAtomically(objectPath(hash ?? blob), content, { durable: false });
    offset = start + content.length + 1;
  }
}

async function copyLargeBlob(gitDir: string, { blob, hash }: WantedBlob): Promise<void> {
  const download = temporaryPathIn(storePath());
  try {
    await git(catFile(gitDir, 'blob', blob), { cwd: storePath(), outputFile: download });
    if (hash === undefined || sha256OfFile(download) === hash)
      replaceAtomically(objectPath(hash ?? blob), (temporary) => fs.renameSync(download, temporary));
  } finally {
    fs.rmSync(download, { force: true });
  }
}

/** A submodule's repository names its work tree, and git will not start if that has been deleted. */
function catFile(gitDir: string, ...args: string[]): string[] {
  return ['--git-dir', gitDir, '--work-tree=.', 'cat-file', ...args];
}

function requestFor(wanted: WantedBlob[]) {
  return { cwd: storePath(), input: wanted.map(({ blob }) => `${blob}\n`).join('') };
}
