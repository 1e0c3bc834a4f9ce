import { keepUnderRef } from '../../../checkout/keep-work.ts';
import { treeWithEntries } from '../../../git/commit.ts';
import { bytesOf } from '../../../git/conflict-hunks.ts';
import { readConflictedFiles, readVersion } from '../../../git/conflicted-files.ts';
import { readCommitEntries } from '../../../git/entries.ts';
import { gitRecords, gitText } from '../../../git/git.ts';
import { changedBetween } from '../../../git/history.ts';
import { commitTreeUnsigned } from '../../../git/merge.ts';
import type { Conflict, OutsideChanges } from '../../../ledger/pipeline/conflicts.ts';
import { patchBetween } from '../../../snapshot/patch.ts';
import { escapePatch, LARGEST_SHOWN_PATCH_BYTES } from '../../../snapshot/patch-text.ts';
import { formatCount, listSome, plural } from '../../../system/text.ts';
import type { StageWork } from '../stage-work.ts';
import { describeWorktree } from '../worktree/files.ts';
import { allowedPartOf } from './allowed-resolution.ts';
import { excerptOf, redactorFor } from './excerpt.ts';

const MOST_EXCERPT_LINES = 40;

/** What a merger's resolution changes outside the conflicting hunks, if anything. */
export async function findOutsideChanges(
  job: StageWork,
  conflict: Conflict,
  resolution: string,
): Promise<OutsideChanges | null> {
  const { worktree: cwd } = job;
  const tree = await treeWithoutOutsideChanges(cwd, conflict, resolution);
  const files = await changedBetween(cwd, tree, resolution);
  if (files.length === 0) return null;

  // The decision may come after the worktree is gone.
  const without = await commitTreeUnsigned(cwd, tree, [resolution], 'Take back the changes outside the conflict');
  await keepUnderRef(describeWorktree(job.task), without);

  const counts = await gitRecords(['diff-tree', '-r', '-z', '--no-renames', '--numstat', tree, resolution], { cwd });
  const sum = (column: number) => counts.reduce((total, row) => total + (Number(row.split('\t')[column]) || 0), 0);
  const amount = sum(0) + sum(1) > 0 ? ` (${plural(sum(1), 'line')} removed, ${formatCount(sum(0))} added)` : '';
  const summary = `The merger changed ${listSome(files)} outside the conflicting hunks${amount}.`;

  const patch = redactorFor(job.task).text(await patchBetween(cwd, tree, resolution, LARGEST_SHOWN_PATCH_BYTES));
  return { without, files, summary, excerpt: excerptOf(changedLinesOf(escapePatch(patch)), MOST_EXCERPT_LINES) };
}

async function treeWithoutOutsideChanges(cwd: string, conflict: Conflict, resolution: string): Promise<string> {
  const inResolution = await readCommitEntries(cwd, resolution);
  const entries = new Map<string, string | null>();

  for await (const file of readConflictedFiles(cwd, conflict)) {
    const resolved = await readVersion(cwd, inResolution, file.path);
    const allowed = allowedPartOf(file, resolved, (path) => inResolution.has(path));
    const known = [resolved, file.merged].find((version) => version?.lines === allowed?.lines);
    const store = (lines: string[]) => gitText(['hash-object', '-w', '--stdin'], { cwd, input: bytesOf(lines) });
    entries.set(file.path, allowed && `${allowed.mode} ${known?.id ?? (await store(allowed.lines))}`);
  }
  return treeWithEntries(cwd, conflict.marked, entries);
}

/** A patch without its context, and with one line to head each file. */
function changedLinesOf(patch: string): string[] {
  return patch.split(/(?<=\n)(?=diff --git )/).flatMap((section) => {
    const lines = section.trimEnd().split('\n');
    const firstHunk = lines.findIndex((line) => line.startsWith('@@ '));
    const isHeader = (index: number) => firstHunk === -1 || index < firstHunk;
    return lines.filter((line, index) => (isHeader(index) ? !/^(index|---|\+\+\+) /.test(line) : /^[^ ]/.test(line)));
  });
}
