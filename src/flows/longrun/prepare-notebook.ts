import { historyOf } from '../../attempts/history.ts';
import { isLive } from '../../ledger/runs.ts';
import { phaseStatusOf } from '../../notebook/format.ts';
import {
  addMissingPages,
  copyNotebook,
  createNotebook,
  notebookPath,
  readState,
  requireState,
  updateState,
} from '../../notebook/notebook.ts';
import { appliedChangeOf } from '../../runs/worktree/applied.ts';
import { displayPath } from '../../system/paths.ts';
import type { FlowObserver } from '../runtime/driver.ts';
import { checksOf } from './contracts.ts';
import { notebookRootIn, notebookRootOf } from './folders.ts';
import { restorePages } from './good-copy.ts';
import { iterationsOfPeriod, type LongrunRecord } from './record.ts';
import type { StartPlan } from './start-options.ts';

/** For a new task, whose notebook may belong in another folder than the one that was found. `replaced` has no worktree any more. */
export function takeOverNotebook(
  session: LongrunRecord,
  { kind, earlier }: StartPlan,
  replaced: LongrunRecord | undefined,
  observer: FlowObserver,
): void {
  const [from, to] = [notebookRootIn(session.root, replaced), notebookRootOf(session)];
  if (from === to) return;

  if (kind === 'keep' || earlier !== undefined) copyNotebook(from, to);
  else if (from !== session.root)
    observer.onMessage?.(`The earlier state is kept in ${displayPath(notebookPath(from))}.`);
}

/** Replaces the notebook, or keeps and repairs it, as planned. */
export function prepareNotebook(session: LongrunRecord, { kind, earlier }: StartPlan, observer: FlowObserver): void {
  const { objective, task } = session;
  const root = notebookRootOf(session);
  if (kind === 'replace') {
    const archived = createNotebook(root, objective, (earlier && readState(root)?.done_criteria) ?? []);
    if (archived !== null) observer.onMessage?.(`The earlier state is archived in ${displayPath(archived)}.`);
    return;
  }
  // A live worker may be half-way through writing a page. The notebook is repaired when that run is assessed.
  if (historyOf(task).runs.some(isLive)) return;

  const flaws = earlier === undefined ? [] : restorePages(session);
  for (const flaw of flaws) observer.onMessage?.(`${flaw} The last good copy has been put back.`);
  addMissingPages(root, objective);

  if (earlier?.stretch.ending === null) reconsiderStop(session);
  else reopenState(session);
}

/** For a supervisor killed between its verdict and its ending. The files, the checks or the user's note may have changed. */
function reconsiderStop(session: LongrunRecord): void {
  const last = iterationsOfPeriod(session).at(-1);
  const outcome = last?.stop?.outcome;
  const isAnswered = session.note !== null && (outcome === 'done' || outcome === 'blocked');
  const isMerged = last !== undefined && appliedChangeOf(last.runId) !== undefined;
  const mustCheckAgain = session.note === null && outcome === 'done' && checksOf(session).length > 0 && !isMerged;
  if (last === undefined || !(isAnswered || mustCheckAgain)) return;

  last.stop = null;
  session.hasPendingClaim = mustCheckAgain;
  reopenState(session);
}

/** A `done` that this supervisor did not verify counts for nothing, and a blocker has been answered. */
function reopenState(session: LongrunRecord): void {
  const root = notebookRootOf(session);
  const status = phaseStatusOf(requireState(root));
  if (status === 'blocked') updateState(root, { phase_status: 'implementing', blockers: [] });
  if (status !== 'done') return;

  updateState(root, { phase_status: 'verifying' });
  session.feedback = ['The state said "done", but no supervisor has verified that.'];
}
