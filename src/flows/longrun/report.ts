import { fullTaskName, historyOf } from '../../attempts/history.ts';
import { isWorkspaceRun } from '../../attempts/task-state.ts';
import { addTestCounts, type TestCounts } from '../../checks/test-counts.ts';
import { isLive, type RunRecord } from '../../ledger/runs.ts';
import { isSameObjective, itemText, type NotebookState, phaseStatusOf } from '../../notebook/format.ts';
import { notebookPath, readState, requireState } from '../../notebook/notebook.ts';
import type { NotificationReport } from '../../notify/send.ts';
import { recoverAbandonedRuns } from '../../runs/abandoned.ts';
import { proofSummaryOf, provedResultOf } from '../../runs/proof-under-review.ts';
import { observationsOf } from '../../runs/stored-run.ts';
import { unique } from '../../system/collections.ts';
import { type ExitCode, unlessAgentctlError, type Warning } from '../../system/errors.ts';
import { type HoldRelease, releaseOf } from '../../tasks/release-hold.ts';
import { type Spending, spendingOf } from '../../tasks/usage.ts';
import { checksOf, iterationCount } from './contracts.ts';
import { criteriaOf } from './criteria.ts';
import { deliveryBlocker } from './delivery.ts';
import { notebookRootIn, notebookRootOf, worktreeFolderOf } from './folders.ts';
import { type LongrunLimits, withLimits } from './limits.ts';
import { madeProgress } from './progress.ts';
import {
  type Criterion,
  type Iteration,
  type LongrunRecord,
  type LongrunStop,
  loadSession,
  type ReviewRemarks,
  sessionPath,
} from './record.ts';
import { longrunCommand } from './root.ts';
import { isSupervised } from './supervisor-control.ts';
import { statusFromNotebook } from './unsupervised.ts';
import { type UnmergedWork, unmergedWorkOf, withoutMergeChecks } from './worktree.ts';

/** The status of a long run. `notebook` is what its workers say; the rest is what the supervisor saw. */
export interface LongrunReport {
  project: string;
  /** The workspace in its worktree, while it has one. */
  worktree: string | null;
  /** Set when it has stopped with work that is only in its worktree. */
  unmerged: UnmergedWork | null;
  /** Where the notebook is now. */
  notes: string;
  objective: string;
  status: LongrunStop['outcome'] | 'running' | 'interrupted' | 'not-started' | 'done-unverified';
  /** Why it stopped. Null until it has. */
  code: string | null;
  message: string | null;
  exitCode: ExitCode | null;
  next: string | null;
  /** It is done, and checks showed that. */
  verified: boolean;
  task: string | null;
  pid: number | null;
  log: string | null;
  liveRun: string | null;
  startedAt: string | null;
  finishedAt: string | null;
  guards: LongrunLimits | null;
  iterations: number;
  history: { runId: string; summary: string; madeProgress: boolean; checksPassed: boolean | null }[];
  changedFiles: string[];
  /** The run whose `diff --task` shows `changedFiles`. */
  lastRun: string | null;
  /** Protected files that are still changed. */
  violations: string[];
  /** About files of the user's that changed during a run, and files that were moved out of the worktree. */
  runWarnings: (Warning & { runId: string })[];
  /** As of the latest iteration. */
  checks: { command: string; status: 'passed' | 'failed' | 'excused' | 'not-run' }[];
  tests: TestCounts | null;
  /** What the work so far has proved, in a sentence. Null if the proof was off. */
  proofSummary: string | null;
  /** Set if a reviewer has released a hold on that work. */
  release: HoldRelease | null;
  criteria: (Omit<Criterion, 'status'> & { status: Criterion['status'] | 'open' })[];
  /** The latest review. */
  review: ReviewRemarks | null;
  spending: Spending;
  notification: NotificationReport | null;
  deliveryBlocker: string | null;
  /** Null while the state file cannot be read. */
  notebook: ReturnType<typeof notebookOf> | null;
}

export async function reportLongrun(root: string): Promise<LongrunReport> {
  await recoverAbandonedRuns();
  const session = loadSession(root);
  const notes = notebookRootIn(root, session);
  const objective = stateIfReadable(notes)?.objective;
  const isCurrent =
    session && (isSupervised(session) || isSameObjective(objective ?? session.objective, session.objective));
  return isCurrent ? reportOf(session) : reportOfNotebook(root, notes);
}

function reportOfNotebook(root: string, notes: string): LongrunReport {
  const state = requireState(notes);
  return { ...reportWithoutSession(root, notes, state), ...statusFromNotebook(state, root) };
}

export function reportOf(session: LongrunRecord): LongrunReport {
  const { root, objective, iterations, stretch } = session;
  const { ending } = stretch;
  const history = historyOf(session.task);
  const { runs, decisions } = history;
  const notes = notebookRootOf(session);
  const state = stateIfReadable(notes);
  const ownRuns = session.worktree ? withoutMergeChecks(runs) : runs;
  const isRunning = isSupervised(session);

  const last = latestVerdict(session, ownRuns);
  const accepted = decisions.flatMap(({ kind, runId }) => (kind === 'accepted' && runId ? runId : []));
  // From the ledger, since a supervisor that was killed has no record of its last iteration.
  const compared = ownRuns.findLast((run) => run.taskType !== 'review' && run.startedAt && !isLive(run))?.id;
  // After a person's acceptance, the checks alone have no work left to prove.
  const judged =
    last &&
    ownRuns.findLast(
      (run) => run.sequence <= last.sequence && observationsOf(run.id).taskFiles.length > 0 && isWorkspaceRun(run),
    );
  const proved = judged && provedResultOf(judged);
  const base = reportWithoutSession(root, notes, state);

  return {
    ...base,
    worktree: worktreeFolderOf(session),
    unmerged: isRunning ? null : unmergedWorkOf(session),
    objective,
    status: ending?.outcome ?? (isRunning ? 'running' : 'interrupted'),
    code: ending?.code ?? null,
    message: ending?.message ?? null,
    exitCode: ending?.exitCode ?? null,
    next: isRunning ? null : ending === null ? base.next : ending.next && withLimits(ending.next, stretch.guards),
    verified: ending?.outcome === 'done' && checksOf(session).length > 0,
    task: fullTaskName(session.task),
    pid: isRunning ? stretch.pid : null,
    log: sessionPath(root, 'supervisor.log'),
    liveRun: runs.find(isLive)?.id ?? null,
    startedAt: session.startedAt,
    finishedAt: ending?.at ?? null,
    guards: stretch.guards,
    iterations: iterationCount(session),
    history: iterations.flatMap((iteration, index) => historyEntry(iteration, iterations.slice(0, index))),
    changedFiles: unique(accepted.concat(compared ?? []).flatMap((id) => observationsOf(id).taskFiles)).sort(),
    lastRun: compared ?? null,
    violations: compared ? observationsOf(compared).violations.map(({ path }) => path) : [],
    runWarnings: ownRuns.flatMap(({ id }) => warningsOf(id).map((warning) => ({ ...warning, runId: id }))),
    checks: session.checks.map(({ command }) => ({ command, status: checkStatus(command, session, last?.checks) })),
    tests: last ? addTestCounts(observationsOf(last.runId).checks.map(({ tests }) => tests)) : null,
    proofSummary: proofSummaryOf(judged),
    release: judged && proved ? releaseOf(judged, proved, history) : null,
    criteria: last?.criteria.length ? last.criteria : base.criteria,
    review: iterations.findLast(({ review }) => review)?.review ?? null,
    spending: spendingOf(runs),
    notification: ending?.notification ?? null,
    deliveryBlocker: !ending || ending.isNotificationDismissed ? null : deliveryBlocker(ending.notification),
  };
}

function warningsOf(runId: string): Warning[] {
  return observationsOf(runId).warnings.filter(({ code }) =>
    ['CHANGED_OUTSIDE_WORKSPACE', 'FILES_KEPT'].includes(code),
  );
}

function historyEntry(iteration: Iteration, earlier: Iteration[]): LongrunReport['history'] {
  const { runId, summary, counts, checks } = iteration;
  const checksPassed = checks && checks.failed.length === 0;
  return counts ? [{ runId, summary, madeProgress: madeProgress(iteration, earlier), checksPassed }] : [];
}

/** Undefined if a later worker has ended and not been judged yet, since the files are no longer those that were checked. */
function latestVerdict({ iterations }: LongrunRecord, runs: readonly RunRecord[]): Iteration | undefined {
  const judgedUpTo = iterations.at(-1)?.sequence ?? 0;
  const isOutdated = runs.some((run) => run.taskType === 'implementation' && run.sequence > judgedUpTo && !isLive(run));
  return isOutdated ? undefined : iterations.findLast(({ counts, checks }) => counts || checks !== null);
}

function checkStatus(command: string, session: LongrunRecord, last: Iteration['checks'] | undefined) {
  if (!checksOf(session).some((check) => check.command === command)) return 'excused';
  if (last?.failed.includes(command)) return 'failed';
  return last?.passed.includes(command) ? 'passed' : 'not-run';
}

function reportWithoutSession(root: string, notes: string, state: NotebookState | undefined): LongrunReport {
  return {
    project: root,
    worktree: null,
    unmerged: null,
    notes: notebookPath(notes),
    objective: state?.objective ?? '',
    status: 'not-started',
    code: null,
    message: null,
    exitCode: null,
    next: longrunCommand('run', root),
    verified: false,
    task: null,
    pid: null,
    log: null,
    liveRun: null,
    startedAt: null,
    finishedAt: null,
    guards: null,
    iterations: 0,
    history: [],
    changedFiles: [],
    lastRun: null,
    violations: [],
    runWarnings: [],
    checks: [],
    tests: null,
    proofSummary: null,
    release: null,
    criteria: (state ? criteriaOf(state) : []).map((text) => ({ text, status: 'open' })),
    review: null,
    spending: spendingOf([]),
    notification: null,
    deliveryBlocker: null,
    notebook: state === undefined ? null : notebookOf(state),
  };
}

function notebookOf(state: NotebookState) {
  return {
    currentPhase: state.current_phase,
    phaseStatus: phaseStatusOf(state) ?? state.phase_status,
    lastVerifiedAt: state.last_verified_at,
    completedPhases: state.completed_phases.map(itemText),
    nextActions: state.next_actions.map(itemText),
    knownBugs: state.known_bugs.map(itemText),
    blockers: state.blockers.map(itemText),
  };
}

function stateIfReadable(root: string): NotebookState | undefined {
  return unlessAgentctlError(() => readState(root));
}
