import { historyOf } from '../../attempts/history.ts';
import { isLive } from '../../ledger/runs.ts';
import { phaseStatusOf } from '../../notebook/format.ts';
import {
  addMissingPages,
  createNotebook,
  readState,
  requireState,
  restoreGoodCopy,
  updateState,
} from '../../notebook/notebook.ts';
import { displayPath } from '../../system/paths.ts';
import type { FlowObserver } from '../runtime/driver.ts';
import { checksOf } from './contracts.ts';
import { goodCopyPath, type LongrunSession } from './session.ts';
import { closeReplacedTask, type StartPlan } from './start-plan.ts';

/** Keeps or replaces the notebook as planned, and adds the user's note to the session. */
export function prepareNotebook(
  session: LongrunSession,
  start: StartPlan,
  note: string | null,
  observer: FlowObserver,
): void {
  const { kind, earlier } = start;
  if (earlier === undefined) closeReplacedTask(session.root);
  if (note !== null) takeNote(session, note);

  if (kind === 'replace') replaceNotebook(session, start, observer);
  // A live worker may be half-way through writing a page. The notebook is repaired when that run is assessed.
  else if (!historyOf(session.task).runs.some(isLive)) repairNotebook(session, start, observer);
}

/** The note is added to one that no worker has read yet. The same command, repeated after a kill, adds nothing. */
function takeNote(session: LongrunSession, note: string): void {
  const unread = session.note;
  session.note = unread === null || unread === note ? note : `${unread}\n\n${note}`;
  session.hasPendingClaim = false;
}

function replaceNotebook({ root, objective }: LongrunSession, { earlier }: StartPlan, observer: FlowObserver): void {
  const criteria = earlier && readState(root)?.done_criteria;
  const archived = createNotebook(root, objective, criteria ?? []);
  if (archived !== null) observer.onMessage?.(`The earlier state is archived in ${displayPath(archived)}.`);
}

function repairNotebook(session: LongrunSession, { earlier }: StartPlan, observer: FlowObserver): void {
  const { root, objective } = session;
  const flaws = earlier === undefined ? [] : restoreGoodCopy(root, goodCopyPath(root), objective);
  for (const flaw of flaws) observer.onMessage?.(`${flaw} The last good copy has been put back.`);
  addMissingPages(root, objective);

  if (earlier?.stretch.ending === null) reconsiderStop(session);
  else reopenState(session);
}

/** For a supervisor killed between its verdict and its ending. The files, the checks or the user's note may have changed. */
function reconsiderStop(session: LongrunSession): void {
  const last = session.iterations.slice(session.stretch.afterIteration).at(-1);
  const outcome = last?.stop?.outcome;
  const isAnswered = session.note !== null && (outcome === 'done' || outcome === 'blocked');
  const mustCheckAgain = session.note === null && outcome === 'done' && checksOf(session).length > 0;
  if (last === undefined || !(isAnswered || mustCheckAgain)) return;

  last.stop = null;
  session.hasPendingClaim = mustCheckAgain;
  reopenState(session);
}

/** A `done` that this supervisor did not verify counts for nothing, and a blocker has been answered. */
function reopenState(session: LongrunSession): void {
  const status = phaseStatusOf(requireState(session.root));
  if (status === 'blocked') updateState(session.root, { phase_status: 'implementing', blockers: [] });
  if (status !== 'done') return;

  updateState(session.root, { phase_status: 'verifying' });
  session.feedback = ['The state said "done", but no supervisor has verified that.'];
}
