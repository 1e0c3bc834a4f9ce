import { isLive } from '../../ledger/runs.ts';
import { isSameObjective, type State, statusOf, textOf } from '../../notebook/format.ts';
import { restoreGoodCopy } from '../../notebook/good-copy.ts';
import {
  addMissingPages,
  appendEntry,
  createNotebook,
  readState,
  requireState,
  updateState,
} from '../../notebook/notebook.ts';
import { settleAll } from '../../runs/settle.ts';
import { timestamp } from '../../system/clock.ts';
import { type AgentctlError, refusal, usageError } from '../../system/errors.ts';
import { displayPath } from '../../system/paths.ts';
import { oneLine } from '../../system/text.ts';
import { historyOf } from '../../tasks/history.ts';
import { concludeTask } from '../cycles.ts';
import type { FlowObserver } from '../driver.ts';
import { SUPERVISOR } from './contracts.ts';
import { goodCopyPath } from './last-good.ts';
import type { LongrunOptions } from './prepare.ts';
import { commandFor, loadSession, type Session } from './session.ts';

/* What `longrun run` does with the notebook that it finds. */

export type Opening =
  | { kind: 'finished'; session: Session }
  | {
      kind: 'keep' | 'replace';
      objective: string;
      /** The session that goes on, if one does. */
      earlier: Session | undefined;
    };

export async function planOpening(root: string, options: LongrunOptions): Promise<Opening> {
  const asked = options.objective === undefined ? undefined : checkObjective(options.objective);
  const session = loadSession(root);
  const isOpen = session !== undefined && session.stretch.ending?.outcome !== 'done';
  const isWanted = isOpen && isSameObjective(asked ?? session.objective, session.objective);

  // After a kill, the notebook holds a worker's last words, which nobody has checked yet.
  if (isWanted && session.stretch.ending === null && !options.forceInit)
    return { kind: 'keep', objective: session.objective, earlier: session };
  await refuseIfRunning(root);

  if (options.forceInit)
    return { kind: 'replace', objective: asked ?? requireState(root).objective, earlier: undefined };
  if (isOpen && asked === undefined && readState(root) === undefined)
    return { kind: 'keep', objective: session.objective, earlier: session };

  const state = asked === undefined ? requireState(root) : readState(root);
  const objective = asked ?? state?.objective ?? '';
  const earlier = isOpen && isSameObjective(objective, session.objective) ? session : undefined;
  const status = state && statusOf(state);

  if (asked === undefined && status === 'done' && session && !isOpen && isSameObjective(objective, session.objective))
    return { kind: 'finished', session };

  const isAnswered = Boolean(options.note?.trim()) || earlier?.hasPendingClaim === true;
  const isSame = state !== undefined && isSameObjective(objective, state.objective);
  if (status === 'blocked' && isSame && isAnswered) return { kind: 'keep', objective, earlier };
  if (asked !== undefined && (state === undefined || status === 'done' || status === 'blocked')) {
    if (isOpen && session.stretch.ending === null) throw otherObjective(session.objective, root);
    return { kind: 'replace', objective, earlier };
  }

  if (state !== undefined && !isSame) throw otherObjective(state.objective, root);
  if (state !== undefined && status === 'blocked') throw stillBlocked(state, root);
  return { kind: 'keep', objective, earlier };
}

export function openNotebook(
  session: Session,
  { kind, earlier }: Exclude<Opening, { kind: 'finished' }>,
  note: string | null,
  observer: FlowObserver,
): void {
  const { root, objective } = session;
  if (earlier === undefined) retireSession(root);

  if (kind === 'replace') {
    const archived = createNotebook(root, objective, earlier ? (readState(root)?.done_criteria ?? []) : []);
    if (archived !== null) observer.onNews?.(`The earlier state is archived in ${displayPath(archived)}.`);
  }
  // A live worker may be half-way through writing a page. Its run sees to the notebook.
  if (kind === 'keep' && !historyOf(session.task).runs.some(isLive)) {
    const flaws = earlier === undefined ? [] : restoreGoodCopy(root, goodCopyPath(root), objective);
    for (const flaw of flaws) observer.onNews?.(`${flaw} The last good copy has been put back.`);
    addMissingPages(root, objective);
    if (earlier?.stretch.ending !== null) reopenState(session);
    if (note !== null) appendEntry(root, 'decisions.md', `## From the user, ${timestamp()}\n\n${note}`);
  }
  if (note !== null) Object.assign(session, { note, hasPendingClaim: false });
}

/** A `done` that this supervisor did not verify counts for nothing, and a blocker has been answered. */
function reopenState(session: Session): void {
  const status = statusOf(requireState(session.root));
  if (status === 'blocked') updateState(session.root, { phase_status: 'implementing', blockers: [] });
  if (status !== 'done') return;

  updateState(session.root, { phase_status: 'verifying' });
  session.feedback = ['The state said "done", but no supervisor has verified that.'];
}

/** Closes the task of the long run that is being replaced. */
export function retireSession(root: string): void {
  const session = loadSession(root);
  if (session !== undefined)
    concludeTask(session.task, { kind: 'closed', by: SUPERVISOR, note: 'Another long run took its place.' });
}

export async function refuseIfRunning(root: string): Promise<void> {
  await settleAll();
  const session = loadSession(root);
  const live = session && historyOf(session.task).runs.find(isLive);
  if (live === undefined) return;

  throw refusal(
    'TASK_BUSY',
    `Run ${live.id} is still at work on the earlier objective.`,
    `End it first: ${commandFor('stop --now', root)}`,
  );
}

export function checkObjective(objective: string): string {
  if (objective.trim() !== '') return objective.trim();
  throw usageError('USAGE', 'The objective is empty.', 'Say what is to be achieved: --objective "<text>"');
}

function otherObjective(objective: string, root: string): AgentctlError {
  return refusal(
    'OBJECTIVE_DIFFERS',
    `An unfinished long run has another objective: "${oneLine(objective)}".`,
    `Go on with it: ${commandFor('run', root)}. Or add --force-init to archive it and start yours.`,
  );
}

function stillBlocked({ blockers }: State, root: string): AgentctlError {
  return refusal(
    'STILL_BLOCKED',
    `The long run is blocked: ${oneLine(blockers.map(textOf).join('; '), 1000) || 'see blockers.md'}`,
    `Once that is resolved: ${commandFor('run', root)} --note "<your answer>"`,
  );
}
