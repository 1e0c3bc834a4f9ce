import { definingRun, isWorkspaceRun, type TaskHistory } from '../attempts/task-state.ts';
import type { Result } from '../evidence/result.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { loadPlan, observationsOf } from '../runs/stored-run.ts';
import { pathsOf } from '../snapshot/snapshot.ts';
import type { Warning } from '../system/errors.ts';
import { concernsOf } from './acceptance-rules.ts';
import { droppedByMerge } from './merge-warnings.ts';
import { standingHolds } from './release-hold.ts';

/** What a person must acknowledge before the run is accepted. */
export function concernsAbout(run: RunRecord, result: Result, history: TaskHistory): Warning[] {
  const firstRun = definingRun(history);
  const holds = standingHolds(run, result, history);
  if (firstRun === undefined || !isWorkspaceRun(run)) return holds;

  const contractOf = ({ id }: RunRecord) => loadPlan(id).contract;
  const later = history.runs.filter(({ sequence }) => sequence > firstRun.sequence && sequence <= run.sequence);
  const testsRewritten = later
    .filter(({ taskType }) => taskType === 'testing')
    .flatMap(({ id }) => pathsOf(observationsOf(id).changes.filter(({ before }) => before !== null)));

  const [first, accepted] = [contractOf(firstRun), contractOf(run)];
  return [
    ...holds,
    ...droppedByMerge(run, history),
    ...concernsOf({ first, accepted, later: later.map(contractOf), testsRewritten }),
  ];
}
