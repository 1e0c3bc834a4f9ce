import { readConfigContent } from '../../config/load.ts';
import { howToAccept, loadEdit, WorkerEdits } from '../../config/worker-edits.ts';
import type { Contract } from '../../contract/contract.ts';
import { refusal } from '../../system/errors.ts';
import { displayPath } from '../../system/paths.ts';
import { configFilesOf } from './files.ts';

/** A worker's edit cannot be left out of a contract as a key can of a configuration, so such a contract is not run. */
export function refuseEditedContract({ path, hash }: Contract): void {
  const runId = WorkerEdits.load().unacceptedEdit(path, { kind: 'hashed', hash })?.runId;
  if (runId === undefined) return;

  const message = `The contract ${displayPath(path)} was changed during run ${runId}, perhaps by its worker.`;
  throw refusal('SETTINGS_NOT_ACCEPTED', message, howToAccept(path));
}

/** Refuses a configuration that a run left invalid and somebody has corrected, since it may still hold the worker's settings. */
export function refuseCorrectedConfig(workspace: string): void {
  for (const file of configFilesOf(workspace).filter((name) => loadEdit(name)?.after.kind === 'invalid')) {
    const now = readConfigContent(file);
    const runId = WorkerEdits.load().unacceptedEdit(file, now)?.runId;
    // While it is invalid, only a flow that froze its settings earlier gets this far. Its next worker may put the file back.
    if (runId === undefined || now.kind === 'invalid') continue;

    throw refusal(
      'SETTINGS_NOT_ACCEPTED',
      `${displayPath(file)} was left invalid by run ${runId}, and may still hold settings that its worker wrote.`,
      howToAccept(file),
    );
  }
}
