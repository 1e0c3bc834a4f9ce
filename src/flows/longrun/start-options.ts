import { historyOf } from '../../attempts/history.ts';
import { isLive } from '../../ledger/runs.ts';
import { isSameObjective, itemText, type NotebookState, phaseStatusOf } from '../../notebook/format.ts';
import { readState, requireState } from '../../notebook/notebook.ts';
import { recoverAbandonedRuns } from '../../runs/abandoned.ts';
import { type AgentctlError, refusal, usageError, type Warning } from '../../system/errors.ts';
import { oneLine } from '../../system/text.ts';
import type { SandboxMode } from '../../workers/worker.ts';
import { endTaskIfOpen } from '../runtime/cycles.ts';
import { SUPERVISOR } from './contracts.ts';
import { notebookRootIn } from './folders.ts';
import type { GuardOptions } from './limits.ts';
import { type LongrunRecord, loadSession } from './record.ts';
import { longrunCommand } from './root.ts';
import { removeWorktree } from './worktree.ts';

/* What `longrun run` is to do with the notebook that it finds. Nothing is changed here. */

export interface LongrunOptions extends GuardOptions {
  objective?: string | undefined;
  forceInit?: boolean | undefined;
  /** The user's answer to a blocker, or any word for the next worker. */
  note?: string | undefined;
  /** The user's word that an objective which needed no change is done. */
  alreadyDone?: boolean | undefined;
  worker?: string | undefined;
  model?: string | undefined;
  reviewer?: string | undefined;
  verify?: string[] | undefined;
  /** Checks that were already failing, and have nothing to do with the objective. */
  excuse?: string[] | undefined;
  sandbox?: SandboxMode | undefined;
  fullAuto?: boolean | undefined;
  /** Whether it works in a worktree. By default, as it began or as the configuration says. */
  worktree?: boolean | undefined;
}

export interface StartPlan {
  kind: 'keep' | 'replace';
  objective: string;
  /** The session that goes on, if one does. */
  earlier?: LongrunRecord | undefined;
}

type AlreadyDone = { kind: 'finished'; session: LongrunRecord };

interface FoundState {
  root: string;
  /** The folder that holds the notebook. */
  notes: string;
  session: LongrunRecord | undefined;
  hasNote: boolean;
}

export async function planStart(root: string, options: LongrunOptions): Promise<StartPlan | AlreadyDone> {
  const asked = options.objective === undefined ? undefined : checkObjective(options.objective);
  const session = loadSession(root);

  // After a kill, nobody has checked what the last worker wrote in the notebook, so it is not read here.
  if (wasKilled(session) && !options.forceInit && isSameObjective(asked ?? session.objective, session.objective))
    return { kind: 'keep', objective: session.objective, earlier: session };

  await refuseIfRunning(root);
  const notes = notebookRootIn(root, session);
  if (options.forceInit) return { kind: 'replace', objective: asked ?? requireState(notes).objective };

  const found = { root, notes, session, hasNote: Boolean(options.note?.trim()) };
  return asked === undefined ? withoutObjective(found, options) : withObjective(asked, found);
}

function withObjective(objective: string, found: FoundState): StartPlan {
  const { root, notes, session } = found;
  const state = readState(notes);
  const earlier = unfinished(session, objective);

  if (state !== undefined) {
    const status = phaseStatusOf(state);
    const isSame = isSameObjective(objective, state.objective);

    if (status === 'blocked' && isSame && isAnswered(found, earlier)) return { kind: 'keep', objective, earlier };
    if (status !== 'blocked' && status !== 'done') {
      if (isSame) return { kind: 'keep', objective, earlier };
      throw otherObjective(state.objective, root);
    }
  }

  // The state is missing, blocked or done. If the supervisor was killed, that is only a worker's claim.
  if (wasKilled(session)) throw otherObjective(session.objective, root);
  return { kind: 'replace', objective, earlier };
}

function withoutObjective(found: FoundState, options: LongrunOptions): StartPlan | AlreadyDone {
  const { root, notes, session } = found;
  if (session !== undefined && !isDone(session) && readState(notes) === undefined)
    return { kind: 'keep', objective: session.objective, earlier: session };

  const state = requireState(notes);
  const status = phaseStatusOf(state);
  const earlier = unfinished(session, state.objective);

  if (status === 'blocked' && !isAnswered(found, earlier)) throw stillBlocked(state, root);
  if (status === 'done' && session && isDone(session) && isSameObjective(state.objective, session.objective)) {
    if (found.hasNote) throw alreadyDone('no worker would read this note', root);
    if (asksForOtherChecks(options, session)) throw alreadyDone('no other check or reviewer would judge it', root);
    return { kind: 'finished', session };
  }
  return { kind: 'keep', objective: state.objective, earlier };
}

function wasKilled(session: LongrunRecord | undefined): session is LongrunRecord & { stretch: { ending: null } } {
  return session?.stretch.ending === null;
}

function isDone({ stretch }: LongrunRecord): boolean {
  return stretch.ending?.outcome === 'done';
}

function unfinished(session: LongrunRecord | undefined, objective: string): LongrunRecord | undefined {
  return session && !isDone(session) && isSameObjective(objective, session.objective) ? session : undefined;
}

/** A `done` that was verified without these checks or this reviewer must not be reported as verified with them. */
function asksForOtherChecks({ verify = [], reviewer }: LongrunOptions, session: LongrunRecord): boolean {
  const known = session.checks.map(({ command }) => command);
  const isOtherReviewer = reviewer !== undefined && reviewer.toLowerCase() !== session.crew.reviewer?.toLowerCase();
  return isOtherReviewer || !verify.every((command) => known.includes(command.trim()));
}

/** A pending claim is judged again, and blocks again if nobody has acknowledged it. */
function isAnswered({ hasNote }: FoundState, earlier: LongrunRecord | undefined): boolean {
  return hasNote || earlier?.hasPendingClaim === true;
}

export function checkObjective(objective: string): string {
  if (objective.trim() !== '') return objective.trim();
  throw usageError('USAGE', 'The objective is empty.', 'Say what is to be achieved: --objective "<text>"');
}

function otherObjective(objective: string, root: string): AgentctlError {
  const hint = `Go on with it: ${longrunCommand('run', root)}. Or add --force-init to archive it and start yours.`;
  return refusal('OBJECTIVE_DIFFERS', `An unfinished long run has another objective: "${oneLine(objective)}".`, hint);
}

function stillBlocked({ blockers }: NotebookState, root: string): AgentctlError {
  const message = `The long run is blocked: ${oneLine(blockers.map(itemText).join('; '), 1000) || 'see blockers.md'}`;
  const hint = `Once that is resolved: ${longrunCommand('run', root)} --note "<your answer>"`;
  return refusal('STILL_BLOCKED', message, hint);
}

function alreadyDone(consequence: string, root: string): AgentctlError {
  const hint = `Make it a new objective: ${longrunCommand('run', root)} --objective "<text>"`;
  return refusal('ALREADY_DONE', `The long run is done, so ${consequence}.`, hint);
}

/** Closes the task of the long run that is being replaced, and says what is kept of its worktree. */
export async function closeReplacedTask(session: LongrunRecord | undefined): Promise<Warning[]> {
  if (session === undefined) return [];

  endTaskIfOpen(session.task, { kind: 'closed', by: SUPERVISOR, note: 'Another long run took its place.' });
  return removeWorktree(session);
}

export async function refuseIfRunning(root: string): Promise<void> {
  await recoverAbandonedRuns();
  const session = loadSession(root);
  const live = session && historyOf(session.task).runs.find(isLive);
  if (live === undefined) return;

  const hint = `End it first: ${longrunCommand('stop --now', root)}`;
  throw refusal('TASK_BUSY', `Run ${live.id} is still at work on the earlier objective.`, hint);
}
