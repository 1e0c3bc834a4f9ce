import { EXIT, type ExitCode } from '../../system/errors.ts';
import { isWithin } from '../../system/paths.ts';
import { shownName } from '../../system/text.ts';
import { type Undone, type UndoOptions, undo } from '../../tasks/undo/undo.ts';
import type { CommonInput } from '../define.ts';
import { present, tell, warn } from '../output.ts';
import { firstFew, labelled } from '../views/style.ts';

const MOST_LISTED = 40;

export async function run({
  run: name,
  json,
  ...options
}: CommonInput & UndoOptions & { run: string }): Promise<ExitCode> {
  const undone = await undo(name, options);

  present(json, undone, undoView);
  warn(undone.warnings);
  if (!json && undone.undoId !== null) tell(`To take this back: agentctl undo ${undone.undoId}`);
  return undone.lost.length === 0 ? EXIT.ok : EXIT.failed;
}

function undoView({ undoId, workspace, dryRun, restored, removed, indexEntries, gitState }: Undone): string {
  const list = (files: string[]) => firstFew(files, MOST_LISTED, (file) => shownName(file));
  const details = labelled([
    [dryRun ? 'To restore' : 'Restored', list(restored)],
    [dryRun ? 'To remove' : 'Removed', list(removed)],
    ['In the index', list(indexEntries)],
    ['In git', list(gitState)],
  ]);

  if (details === '') return 'There is nothing to put back.';
  const where = isWithin(workspace, process.cwd()) ? '' : ` in ${shownName(workspace)}`;
  return `${dryRun ? `Dry run: nothing was changed${where}.` : `Undo ${undoId}${where}`}\n${details}`;
}
