import { bytesOf } from '../../../git/conflict-hunks.ts';
import { type ConflictedFile, type FileVersion, readConflictedFiles } from '../../../git/conflicted-files.ts';
import { commitsChanging, describeCommit } from '../../../git/history.ts';
import type { Conflict, ConflictSide, FileSides } from '../../../ledger/pipeline/conflicts.ts';
import { getBranch } from '../../../ledger/pipeline/plans.ts';
import { type PlanTask, tasksOfPlan } from '../../../ledger/pipeline/tasks.ts';
import { unique } from '../../../system/collections.ts';
import { escapeHidden } from '../../../system/escapes.ts';
import { displayName, oneLine } from '../../../system/text.ts';
import { commitMarkOf } from '../names.ts';
import type { StageWork } from '../stage-work.ts';
import { excerptOf, redactorFor } from './excerpt.ts';

const MOST_FILES = 50;
const MOST_HUNKS = 10;
const MOST_COMMITS = 10;
/** For one side of one hunk. It shrinks with many hunks, since all of this is stored with the task. */
const MOST_LINES = 60;
const LINES_IN_ALL = 1000;

/** Both sides of each conflicting file, and where each came from. */
export async function describeSides(
  { task, worktree }: StageWork,
  conflict: Pick<Conflict, 'ours' | 'theirs' | 'marked' | 'files'>,
): Promise<FileSides[]> {
  const files = conflict.files.slice(0, MOST_FILES);
  const redactor = redactorFor(task);
  const { base } = getBranch(task);
  const tasks = tasksOfPlan(task.planId);
  // The task that brings a plan up to date begins at the base.
  const names = { ours: task.progress.startPoint === null ? 'This task' : base, theirs: 'The plan' };

  const describeSide = async (file: ConflictedFile, side: 'ours' | 'theirs'): Promise<ConflictSide> => {
    const other = conflict[side === 'ours' ? 'theirs' : 'ours'];
    const paths = unique([file.path, file[side]?.path ?? file.path, file.base?.path ?? file.path]);
    const commits = await commitsChanging(worktree, conflict[side], other, paths);
    const isOf = ({ message }: { message: string }, one: PlanTask) => message.includes(commitMarkOf(one));
    const authors = tasks.filter((one) => one.id !== task.id && commits.some((commit) => isOf(commit, one)));
    const others = commits.filter((commit) => !tasks.some((one) => isOf(commit, one)));
    return {
      name: names[side],
      change: describeChange(file, file[side]),
      tasks: authors.map(({ id, taskId, title }) => ({ id, taskId, title })),
      commits: excerptOf(
        others.map((commit) => oneLine(redactor.text(`${describeCommit(commit)} (${commit.author.GIT_AUTHOR_NAME})`))),
        MOST_COMMITS,
      ),
    };
  };

  const described: FileSides[] = [];
  for await (const file of readConflictedFiles(worktree, { ...conflict, files })) {
    const all = file.hunks.length > 0 ? file.hunks : differenceOf(file);
    const hunks = all.slice(0, MOST_HUNKS);
    const most = Math.min(MOST_LINES, Math.ceil(LINES_IN_ALL / files.length / hunks.length));
    const show = (lines: string[]) => {
      const text = redactor.text(bytesOf(lines).toString()).replace(/\r?\n$/, '');
      return excerptOf(lines.length === 0 ? [] : text.split(/\r?\n/).map(escapeHidden), most);
    };
    described.push({
      path: file.path,
      ours: await describeSide(file, 'ours'),
      theirs: await describeSide(file, 'theirs'),
      hunks: hunks.map(({ start, ours, theirs }) => ({ line: start + 1, ours: show(ours), theirs: show(theirs) })),
      omittedHunks: all.length - hunks.length,
    });
  }
  return described;
}

function describeChange({ base }: ConflictedFile, version: FileVersion | null): string {
  if (version === null) return base === null ? 'has no such file' : 'deleted it';

  const kind = version.isText ? '' : ' (not text)';
  if (base === null) return `added it${kind}`;
  return version.path === base.path ? `changed it${kind}` : `renamed it to ${displayName(version.path)}${kind}`;
}

/** For a text file with no markers: each side's lines, from the first to the last that it has changed. */
function differenceOf({ base, ours, theirs }: ConflictedFile) {
  const before = base?.lines ?? [];
  const [one, other] = [ours, theirs].map((side) => {
    const lines = side?.isText ? side.lines : [];
    const start = lines.findIndex((line, index) => line !== before[index]);
    const end = lines.findLastIndex((line, index) => line !== before[index - lines.length + before.length]);
    return { start, lines: start === -1 ? [] : lines.slice(start, Math.max(start, end) + 1) };
  });
  if (!one || !other || one.lines.length + other.lines.length === 0) return [];
  return [{ start: one.start === -1 ? other.start : one.start, ours: one.lines, theirs: other.lines }];
}
