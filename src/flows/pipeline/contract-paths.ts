import path from 'node:path';
import type { Check } from '../../contract/contract.ts';
import { canWritePath } from '../../contract/draft.ts';
import type { PlanTask } from '../../ledger/pipeline/task.ts';
import { foldersAbove } from '../../system/file-names.ts';
import { shellWord } from '../../system/text.ts';

/* The pipeline's contracts name real files and folders, whose names need not keep to a contract's syntax or limits. */

/** Well within a contract's limits on bytes and on lines of frontmatter. */
const MOST_SCOPE_BYTES = 150_000;
const MOST_SCOPE_ENTRIES = 10_000;

/** A scope that holds these files, and as little else as a contract can say. */
export function scopeAround(files: string[]): string[] {
  const entries = [...new Set(files.map(asScopeEntry))];
  const fits = entries.length <= MOST_SCOPE_ENTRIES && Buffer.byteLength(entries.join('')) <= MOST_SCOPE_BYTES;
  return entries.length > 0 && fits ? entries : ['**'];
}

/** A task's checks, for a contract whose workspace is the root of the worktree. */
export function rootedChecks({ spec: { checks, folder } }: PlanTask): Check[] {
  const rooted = (file: string) => path.posix.join(folder, file).replace(/\/$/, '');

  return checks.map((check) => {
    const cwd = rooted(check.cwd);
    const junit = check.junit.map((file) => (canWritePath(rooted(file)) ? rooted(file) : `**/${file}`));
    if (canWritePath(cwd)) return { ...check, cwd, junit };
    return { ...check, command: `cd ${shellWord(`./${cwd}`)}\n${check.command}`, cwd: '.', junit };
  });
}

/** An unusual character is matched by `?`, and a path that is too long by the nearest folder that is not. */
function asScopeEntry(file: string): string {
  if (/^[\p{L}\p{M}\p{N} -~]+$/u.test(file) && canWritePath(file)) return file;

  const glob = file.normalize('NFC').replace(/[^\p{L}\p{N}/._-]/gu, '?');
  return [glob, ...[...foldersAbove(glob)].map((folder) => `${folder}/**`)].find(canWritePath) ?? '**';
}
