import { isWorkspaceRun, type TaskHistory } from '../attempts/task-state.ts';
import { type EarlierProof, readProofFile } from '../job/proof-files.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { pathsOf } from '../snapshot/snapshot.ts';
import { runPath } from '../system/home.ts';
import { observationsOf } from './stored-run.ts';

export function earlierProofOf({ runs }: TaskHistory, workspace: string, end = Number.POSITIVE_INFINITY): EarlierProof {
  const earlier = runs.filter((run) => run.workspace === workspace && run.sequence < end && isWorkspaceRun(run));
  const latest = <Value>(read: (folder: string) => Value | undefined) =>
    earlier.reduceRight((found: Value | undefined, { id }) => found ?? read(runPath(id)), undefined);
  const changedBy = (isWanted: (run: RunRecord) => boolean) =>
    earlier.filter(isWanted).flatMap(({ id }) => pathsOf(observationsOf(id).changes));

  return {
    baseline: latest((folder) => readProofFile(folder, 'baseline')) ?? null,
    outsidePatch: latest((folder) => readProofFile(folder, 'outside-patch')) ?? [],
    changedByTesting: changedBy(({ taskType }) => taskType === 'testing'),
    changedByOthers: changedBy(({ taskType }) => taskType !== 'testing'),
  };
}
