import { howToAccept, WorkerEdits } from '../../config/worker-edits.ts';
import type { Contract } from '../../contract/contract.ts';
import { refusal } from '../../system/errors.ts';
import { displayPath } from '../../system/paths.ts';

/** A contract is one whole, so one that a worker has edited is not run at all. */
export function refuseEditedContract({ path, hash }: Contract): void {
  const runId = WorkerEdits.load().runThatWrote(path, hash);
  if (runId === undefined) return;

  throw refusal(
    'SETTINGS_NOT_ACCEPTED',
    `The contract ${displayPath(path)} was changed during run ${runId}, perhaps by its worker.`,
    howToAccept(path),
  );
}
