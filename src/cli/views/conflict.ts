import type { ConflictSide, Excerpt, FileSides, OutsideChanges } from '../../ledger/pipeline/conflicts.ts';
import { displayName, oneLine, plural, printable } from '../../system/text.ts';
import { colourPatchLine } from './patch.ts';
import { labelled, type Row, style } from './style.ts';

export function outsideChangesView(changes: OutsideChanges | null): string[] {
  return changes === null ? [] : excerptView(changes.excerpt, colourPatchLine);
}

export function sidesView({ path, ours, theirs, hunks, omittedHunks }: FileSides): string {
  const quote = (excerpt: Excerpt) =>
    excerpt.lines.length === 0 ? style.dim('(no lines)') : excerptView(excerpt, (line) => `${style.dim('│')} ${line}`);
  const rows = labelled([
    ['Ours', originView(ours)],
    ['Theirs', originView(theirs)],
    ...hunks.flatMap((hunk): Row[] => [
      ['At line', String(hunk.line)],
      ['  ours', quote(hunk.ours)],
      ['  theirs', quote(hunk.theirs)],
    ]),
    ['', omittedHunks > 0 && style.dim(`and ${plural(omittedHunks, 'more hunk')}`)],
  ]);
  return `${style.bold(displayName(path, 500))}\n${rows}`;
}

function originView({ name, change, tasks, commits }: ConflictSide): string[] {
  return [
    oneLine(`${name} ${change}`, 500),
    ...tasks.map(({ taskId, title }) => oneLine(`from the merged task ${taskId} (${title})`)),
    ...excerptView(commits, (commit) => `from the commit ${commit}`),
  ];
}

function excerptView({ lines, omitted }: Excerpt, view: (line: string) => string): string[] {
  return [...lines.map((line) => view(printable(line))), ...(omitted > 0 ? [style.dim(`and ${omitted} more`)] : [])];
}
